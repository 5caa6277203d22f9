package io.spillway.placement;

import static io.spillway.placement.Fixture.CEILING;
import static io.spillway.placement.Fixture.FLASH;
import static io.spillway.placement.Fixture.MIB;
import static io.spillway.protocol.PlacementService.NO_VOLUME;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Reason;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the ledger believes that an application holds, as its files move and go. */
final class HeldBytesTest {
  private final Fixture node = new Fixture();
  private final Fixture.Task task = node.task("app");

  @Test
  void aMoveThatNeverFinishesAddsNothing() {
    task.write(Kind.OUTPUT, 100 * MIB);
    for (int attempt = 0; attempt < 3; attempt++) {
      assertThat(task.session.placeMove(100 * MIB, Volumes.ANY).volume).isPositive();
    }

    assertThat(node.ledger.temporaryBytes()).isEqualTo(100 * MIB);
  }

  @Test
  void aFinishedMoveCountsOnItsDestination() {
    task.write(Kind.OUTPUT, 100 * MIB);
    task.session.moved(FLASH, 2, 100 * MIB);
    assertThat(flashHeld()).isZero();
    assertThat(node.ledger.temporaryBytes()).isEqualTo(100 * MIB);

    task.session.freed(Kind.OUTPUT, 2, 100 * MIB);
    assertThat(node.ledger.temporaryBytes()).isZero();
  }

  @Test
  void aMoveToAnUnknownDiskIsLeftForTheNextScan() {
    task.write(Kind.OUTPUT, 100 * MIB);
    int hdd = task.session.placeMove(100 * MIB, Volumes.ANY).volume;
    task.session.moved(FLASH, NO_VOLUME, 100 * MIB);
    assertThat(node.ledger.temporaryBytes()).isZero();

    node.usedBytes[hdd] = 100 * MIB;
    node.pass(1);
    scan(hdd, 100 * MIB);
    assertThat(node.ledger.temporaryBytes()).isEqualTo(100 * MIB);
  }

  @Test
  void aMoveThatNamesFlashAsItsDestinationTakesNoFlash() {
    task.session.moved(1, FLASH, CEILING);

    assertThat(flashHeld()).isZero();
    assertThat(node.task("other").write(Kind.SPILL, 900 * MIB)).isEqualTo(FLASH);
  }

  @Test
  void aRescueBetweenHardDisksCountsTheFileOnce() {
    List<Long> finished = new ArrayList<>();
    node.ledger.recordIn(
        new Journal() {
          @Override
          public void finished(int app, Kind kind, long bytes, double segments, boolean flash) {
            finished.add(bytes);
          }
        });
    rescueFromDisk1ToDisk2(task, 30 * MIB, 100 * MIB);

    assertThat(node.ledger.temporaryBytes()).isEqualTo(100 * MIB);
    assertThat(node.ledger.status()).allMatch(volume -> volume.reservedBytes == 0);
    assertThat(finished).containsExactly(100 * MIB);
    task.session.freed(Kind.SPILL, 2, 100 * MIB);
    assertThat(node.ledger.temporaryBytes()).isZero();
  }

  @Test
  void theSizeAtARescueIsNotTakenForTheFilesSize() {
    rescueFromDisk1ToDisk2(task, 30 * MIB, 100 * MIB);

    assertThat(task.place(Kind.SPILL, 0).promisedBytes).isBetween(100 * MIB, 101 * MIB);
  }

  @Test
  void aRescueOfAFileThatCouldNeverHaveHadFlashIsNoOverflow() {
    rescueFromDisk1ToDisk2(node.new Task("app", Role.APPLICATION_MASTER), MIB, 2 * MIB);
    assertThat(node.reasons).containsOnly(Reason.KEPT_ON_HDD);

    Fixture withoutFlash = new Fixture(0);
    withoutFlash.task("app").session.placeAgain(1, Kind.SPILL, MIB, Volumes.ANY);
    assertThat(withoutFlash.reasons).containsOnly(Reason.OBSERVED);
  }

  @Test
  void aDeleteThatIsReportedAfterScansHaveSeenItCountsOnce() {
    task.write(Kind.OUTPUT, 10_000_300);
    task.write(Kind.SPILL, 951_404);
    node.pass(1);
    scan(FLASH, 10_000_300);
    scan(FLASH, 10_000_300);
    task.session.freed(Kind.SPILL, FLASH, 951_404);
    assertThat(flashHeld()).isEqualTo(10_000_300);

    task.session.freed(Kind.OUTPUT, FLASH, 300);
    assertThat(flashHeld()).isEqualTo(10_000_000);
  }

  @Test
  void bytesThatVanishUnreportedHideNeitherALargeDeleteNorALaterOne() {
    task.write(Kind.OUTPUT, 100 * MIB);
    node.pass(1);
    scan(FLASH, 50 * MIB);
    task.session.freed(Kind.OUTPUT, FLASH, 10 * MIB);
    assertThat(flashHeld()).isEqualTo(40 * MIB);

    node.pass(4);
    scan(FLASH, 40 * MIB);
    task.session.freed(Kind.OUTPUT, FLASH, 1000);
    assertThat(flashHeld()).isEqualTo(40 * MIB - 1000);
  }

  private static void rescueFromDisk1ToDisk2(Fixture.Task writer, long atBytes, long finalBytes) {
    Session session = writer.session;
    assertThat(session.place(-1, Kind.SPILL, 0, 1 << 1, NO_VOLUME).volume).isEqualTo(1);
    assertThat(session.placeAgain(-2, Kind.SPILL, atBytes, 1 << 2).volume).isEqualTo(2);
    session.wrote(-2, Kind.SPILL, 2, atBytes);
    session.wrote(-1, Kind.SPILL, 1, atBytes);
    session.rescued(-1, Kind.SPILL, 1, atBytes);
    session.release(-1, Kind.SPILL, 1, 0, 1);
    session.release(-2, Kind.SPILL, 2, finalBytes - atBytes, 1);
  }

  private long flashHeld() {
    return node.ledger.applications().get(0).flashHeldBytes;
  }

  private void scan(int volume, long foundBytes) {
    node.ledger.beginScan(volume);
    node.ledger.endScan(volume, ImmutableMap.of("app-user/app", foundBytes));
  }
}
