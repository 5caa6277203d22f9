package io.spillway.placement;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.protocol.Kind;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Volume 0 is flash that is never probed, and 1 to 3 are hard disks with a threshold of 90%. */
final class HddChoiceTest {
  private static final long MB = 1_000_000;
  private static final long GB = 1000 * MB;
  private static final long TB = 1000 * GB;
  private static final long[] DISK_SIZES = {64 * MB, GB, 100 * GB, TB, 20 * TB};

  private Ledger ledger;
  private Session session;

  @Test
  void aRescueAvoidsANearlyFullDiskWhenAllArePastTheThreshold() {
    for (long size : DISK_SIZES) {
      start(size, size / 2000, size * 8 / 100, size / 2000);
      assertThat(rescues(size / 10_000)).as("disks of %d bytes", size).containsOnly(2);

      IntStream.rangeClosed(1, 3).forEach(hdd -> ledger.setGoodInYarn(hdd, false));
      assertThat(rescues(size / 10_000)).as("closed disks of %d bytes", size).containsOnly(2);
    }
  }

  @Test
  void aSmallDiskUnderTheThresholdLosesToALargeOnePastIt() {
    start(TB, 0, 80 * GB, 0);
    ledger.setGoodInYarn(2, false);
    ledger.endProbe(1, Reading.of(1, 64 * MB, 20 * MB, Traffic.UNKNOWN));

    assertThat(rescues(10 * MB)).containsOnly(2);
  }

  @Test
  void aLargeFileNeedsRoomInProportion() {
    start(20 * TB, 120 * GB, TB, 120 * GB);

    assertThat(rescues(100 * GB)).containsOnly(2);
  }

  @Test
  void disksWithAmpleRoomShareTheLoad() {
    for (long size : DISK_SIZES) {
      start(size, size * 6 / 10, size * 9 / 10, size * 7 / 10);
      assertThat(rescues(size / 10_000)).containsExactly(1, 2, 3, 1, 2, 3);

      start(size, size * 6 / 100, size * 9 / 100, size / 2000);
      assertThat(rescues(size / 10_000)).containsExactly(1, 2, 1, 2, 1, 2);
    }
    start(20 * TB, 3 * TB, 19 * TB, 10 * TB);
    assertThat(rescues(GB)).containsExactly(1, 2, 3, 1, 2, 3);
  }

  @Test
  void ofDisksWithAmpleRoomThoseUnderTheThresholdComeFirst() {
    start(20 * TB, TB, 3 * TB, TB);

    assertThat(rescues(GB)).containsOnly(2);
  }

  @Test
  void roomDoesNotMakeUpForADiskThatHangsOrThatYarnHasFailed() {
    start(TB, GB, 0, 900 * GB);
    ledger.endProbe(2, Reading.of(2, TB, 900 * GB, Traffic.UNKNOWN).with(Health.SILENT));
    ledger.setGoodInYarn(3, false);

    assertThat(rescues(MB)).containsOnly(1);
  }

  @Test
  void workDirsTakeTurnsOnTheDisksWithAmpleRoom() {
    start(TB, 80 * GB, GB, 60 * GB);

    assertThat(IntStream.range(0, 4).map(dir -> ledger.placeWorkDir("container")))
        .containsExactly(3, 1, 3, 1);
  }

  private void start(long diskBytes, long... freeBytes) {
    Ceiling threshold = new Ceiling(0.9, 0, 0, Ceiling.NO_SIZE);
    ledger = new Ledger(Collections.nCopies(4, threshold), 1, new PlacementListener() {}, () -> 0);
    for (int hdd = 1; hdd <= 3; hdd++) {
      ledger.endProbe(hdd, Reading.of(hdd, diskBytes, freeBytes[hdd - 1], Traffic.UNKNOWN));
    }
    ledger.containerStarted("app", "ann", "container", Role.TASK);
    session = ledger.openSession("container");
  }

  /** The disks that six files of this size get, while all of them stay open. */
  private int[] rescues(long bytes) {
    return IntStream.range(0, 6)
        .map(lease -> session.placeAgain(lease, Kind.FETCH, bytes, Volumes.ANY).volume)
        .toArray();
  }
}
