package io.spillway.placement;

import static io.spillway.placement.Fixture.CEILING;
import static io.spillway.placement.Fixture.FLASH;
import static io.spillway.placement.Fixture.MIB;
import static io.spillway.protocol.PlacementService.NO_VOLUME;
import static java.util.concurrent.TimeUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Reason;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class PolicyTest {
  private final Fixture node = new Fixture();
  private final Fixture.Task task = node.task("app");

  @Test
  void promisedSpaceCountsAsUsed() {
    assertThat(task.place(Kind.SPILL, 600 * MIB).volume).isEqualTo(FLASH);

    assertThat(task.place(Kind.SPILL, 600 * MIB).volume).isNotEqualTo(FLASH);
    assertThat(node.lastReason()).isEqualTo(Reason.FLASH_FULL);
  }

  @Test
  void whatOthersWriteOnFlashPushesFilesToTheHardDisks() {
    node.usedBytes[FLASH] = CEILING;
    node.pass(0);

    assertThat(task.place(Kind.SPILL, 0).volume).isNotEqualTo(FLASH);
  }

  @Test
  void aDriveWhoseProbeHangsGetsNothing() {
    node.passWithoutProbe(4);

    assertThat(task.place(Kind.SPILL, MIB).volume).isPositive();
    assertThat(node.lastReason()).isEqualTo(Reason.FLASH_UNAVAILABLE);
  }

  @Test
  void scratchNeedsAmpleRoom() {
    assertThat(node.ledger.placeWorkDir(task.id)).isEqualTo(FLASH);
    task.write(Kind.OUTPUT, 510 * MIB);

    assertThat(node.ledger.placeWorkDir(task.id)).isNotEqualTo(FLASH);
    assertThat(node.lastReason()).isEqualTo(Reason.ROOM_NOT_AMPLE);
  }

  @Test
  void anApplicationMasterStaysOnHardDisks() {
    Fixture.Task master = node.new Task("app", Role.APPLICATION_MASTER);

    assertThat(node.ledger.placeWorkDir(master.id)).isNotEqualTo(FLASH);
    assertThat(master.place(Kind.SPILL, MIB).volume).isNotEqualTo(FLASH);
    assertThat(node.reasons).containsOnly(Reason.KEPT_ON_HDD);
  }

  @Test
  void hintsThatAreAlwaysTooHighAreCorrected() {
    task.place(-1, Kind.SPILL, 800 * MIB);
    task.session.release(-1, Kind.SPILL, FLASH, 8 * MIB, 1);

    assertThat(task.place(Kind.SPILL, 800 * MIB).promisedBytes).isBetween(8 * MIB, 9 * MIB);
  }

  @Test
  void twoFlashDrivesShareTheLoad() {
    Fixture two = new Fixture(2);
    Fixture.Task writer = two.task("app");
    for (int file = 0; file < 20; file++) {
      writer.write(Kind.OUTPUT, 10 * MIB);
    }

    assertThat(two.usedBytes).startsWith(100 * MIB, 100 * MIB);
  }

  @Test
  void overflowedBytesSpreadEvenlyAndAvoidAFullDisk() {
    node.usedBytes[FLASH] = CEILING;
    node.usedBytes[3] = 95 * CEILING;
    node.pass(0);
    Random sizes = new Random(1);
    for (int file = 0; file < 200; file++) {
      task.write(Kind.SPILL, (1 + sizes.nextInt(50)) * MIB);
    }

    assertThat(Math.abs(node.usedBytes[1] - node.usedBytes[2])).isLessThanOrEqualTo(50 * MIB);
    assertThat(node.usedBytes[3]).isEqualTo(95 * CEILING);
  }

  @Test
  void aSpillAvoidsTheDisksThatHdfsKeepsBusy() {
    node.traffic[1] = new Traffic(100 * MIB, 0, 900, 0);
    node.traffic[3] = new Traffic(0, 5 * MIB, 800, 0);
    node.traffic[2] = new Traffic(20 * MIB, 0, 100, 0);
    node.pass(1);

    assertThat(task.place(Kind.SPILL, 2 * CEILING).volume).isEqualTo(2);
  }

  @Test
  void whenNothingHasRoomNothingIsGranted() {
    assertThat(task.place(Kind.SPILL, 200 * CEILING).volume).isEqualTo(NO_VOLUME);
  }

  @Test
  void aloneAnApplicationGetsTheWholeDrive() {
    assertThat(task.fillWithOutput()).isGreaterThanOrEqualTo(980);
  }

  @Test
  void onceFlashHasBeenTightOutputLeavesRoomForTheSpillsThatKeepComingBack() {
    node.makeTight();
    task.delete(Kind.SPILL, task.write(Kind.SPILL, 400 * MIB), 400 * MIB);

    assertThat(task.fillWithOutput()).isBetween(580L, 600L);
    assertThat(node.lastReason()).isEqualTo(Reason.HELD_BACK);
    assertThat(task.write(Kind.INDEX, 1000)).isEqualTo(FLASH);
    assertThat(task.write(Kind.SPILL, 390 * MIB)).isEqualTo(FLASH);
  }

  @Test
  void untilThenNothingIsHeldBack() {
    task.delete(Kind.SPILL, task.write(Kind.SPILL, 400 * MIB), 400 * MIB);

    assertThat(task.fillWithOutput()).isGreaterThan(930);
  }

  @Test
  void norIsAnythingHeldBackForAPeakLongPast() {
    node.makeTight();
    node.pass(DAYS.toSeconds(7));
    task.delete(Kind.SPILL, task.write(Kind.SPILL, 400 * MIB), 400 * MIB);
    node.pass(600);

    assertThat(task.fillWithOutput()).isGreaterThanOrEqualTo(980);
  }

  @Test
  void aWorkDirGetsFlashThatHasMoreRoomThanTheHardDisks() {
    task.write(Kind.OUTPUT, 800 * MIB);
    Arrays.fill(node.usedBytes, 1, 4, 99 * CEILING);
    node.pass(0);

    assertThat(node.ledger.placeWorkDir(task.id)).isEqualTo(FLASH);
  }

  @Test
  void aLargerDriveDoesNotTakeEveryWrite() {
    Fixture two = new Fixture(2);
    two.usedBytes[1] = 600 * MIB;
    two.pass(0);
    Fixture.Task writer = two.task("app");

    for (int file = 0; file < 20; file++) {
      writer.write(Kind.OUTPUT, 10 * MIB);
    }

    assertThat(two.usedBytes).startsWith(100 * MIB, 700 * MIB);
  }

  @Test
  void nothingIsHeldBackForSpillsThatBecomeOutput() {
    node.makeTight();
    task.write(Kind.SPILL, 200 * MIB);
    task.write(Kind.SPILL, 200 * MIB);
    task.session.promoted(FLASH, 200 * MIB);
    task.session.promoted(FLASH, 200 * MIB);

    assertThat(task.fillWithOutput()).isGreaterThanOrEqualTo(580);
  }

  @Test
  void aHugeApplicationLeavesRoomForTheSmallOnesThatComeAndGo() {
    task.write(Kind.OUTPUT, 500 * MIB);
    node.ledger.containerEnded(node.task("small").id);
    node.ledger.applicationEnded("small");

    assertThat(task.fillWithOutput()).isBetween(440L, 460L);
    assertThat(node.lastReason()).isEqualTo(Reason.OVER_SHARE);
    assertThat(node.task("next").write(Kind.OUTPUT, 30 * MIB)).isEqualTo(FLASH);
  }

  @Test
  void anotherApplicationsSpillsCannotKeepOutputOffFlashAltogether() {
    node.makeTight();
    Fixture.Task other = node.task("other");
    other.delete(Kind.FETCH, other.write(Kind.FETCH, 950 * MIB), 950 * MIB);

    assertThat(task.fillWithOutput()).isGreaterThanOrEqualTo(250);
  }

  @Test
  void promisesAloneCannotKeepAnotherApplicationOffFlash() {
    Fixture.Task other = node.task("other");
    for (int round = 0; round < 200; round++) {
      task.place(Kind.SPILL, 10 * MIB);
      task.session.extend(-1, Kind.SPILL, FLASH, 0, 10 * MIB);
    }

    assertThat(other.write(Kind.SPILL, 15 * MIB)).isEqualTo(FLASH);
  }

  @Test
  void aWriteBudgetShedsSpillsThenSmallSegmentsAndNeverIndexes() {
    task.write(Kind.OUTPUT, 10 * MIB);
    task.write(Kind.INDEX, 8000);

    node.ledger.setWriteBudgetSpent(FLASH, 0.9);
    assertThat(task.write(Kind.SPILL, MIB)).isNotEqualTo(FLASH);
    assertThat(node.lastReason()).isEqualTo(Reason.WRITE_BUDGET);
    assertThat(task.write(Kind.OUTPUT, 10 * MIB)).isEqualTo(FLASH);

    node.ledger.setWriteBudgetSpent(FLASH, 1.1);
    assertThat(task.write(Kind.OUTPUT, 10 * MIB)).isNotEqualTo(FLASH);
    assertThat(task.write(Kind.INDEX, 8000)).isEqualTo(FLASH);
  }

  @Test
  void anApplicationIsChargedForItsOwnUsersDirAlone() {
    Fixture.Task other = node.task("other");
    node.usedBytes[FLASH] = 600 * MIB;
    node.pass(1);
    node.ledger.endScan(FLASH, ImmutableMap.of("other-user/app", 600 * MIB));
    assertThat(other.write(Kind.SPILL, 450 * MIB)).isNotEqualTo(FLASH);
    node.pass(1);
    assertThat(task.write(Kind.OUTPUT, 10 * MIB)).isEqualTo(FLASH);

    node.ledger.endScan(FLASH, ImmutableMap.of("app-user/app", 600 * MIB));

    assertThat(task.write(Kind.OUTPUT, 10 * MIB)).isNotEqualTo(FLASH);
  }

  @Test
  void outputsThatStartTogetherDoNotAllTakeTheDiskThatIsIdleForNow() {
    node.usedBytes[FLASH] = CEILING;
    node.traffic[1] = new Traffic(50 * MIB, 0, 900, 0);
    node.traffic[3] = new Traffic(50 * MIB, 0, 900, 0);
    node.pass(1);

    assertThat(IntStream.range(0, 3).map(file -> task.place(Kind.OUTPUT, 0).volume))
        .containsExactly(2, 1, 3);
  }

  @Test
  void aContainerThatMayBeRelaunchedKeepsOnlyItsWorkDirOffFlash() {
    Fixture.Task container = node.new Task("app", Role.LONG_LIVED);

    assertThat(node.ledger.placeWorkDir(container.id)).isPositive();
    assertThat(node.lastReason()).isEqualTo(Reason.KEPT_ON_HDD);
    assertThat(container.place(Kind.SPILL, MIB).volume).isEqualTo(FLASH);
  }
}
