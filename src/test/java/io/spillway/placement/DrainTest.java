package io.spillway.placement;

import static io.spillway.placement.Fixture.CEILING;
import static io.spillway.placement.Fixture.FLASH;
import static io.spillway.placement.Fixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import org.junit.jupiter.api.Test;

final class DrainTest {
  private static final Ceiling HALF = new Ceiling(0.5, 0, 0, Ceiling.NO_SIZE);

  private final Fixture node = new Fixture();
  private final Ledger ledger = node.ledger;

  @Test
  void aDriveIsDrainedOnceAScanFindsNoApplication() {
    drain(true);
    assertThat(drained()).isFalse();

    ledger.beginScan(FLASH);
    ledger.endScan(FLASH, ImmutableMap.of("ann/app", 1L));
    assertThat(drained()).isFalse();

    scanFindingNothing(() -> node.pass(1));
    assertThat(drained()).isTrue();

    // Neither the same setting again nor the start of another scan changes anything.
    drain(true);
    ledger.beginScan(FLASH);
    assertThat(drained()).isTrue();

    ledger.endScan(FLASH, ImmutableMap.of("ann/late", MIB));
    assertThat(drained()).isFalse();
  }

  @Test
  void aScanThatBeganBeforeTheDrainProvesNothing() {
    scanFindingNothing(() -> {});
    assertThat(drained()).isFalse();

    scanFindingNothing(() -> drain(true));
    assertThat(drained()).isFalse();
  }

  @Test
  void aSecondDrainNeedsAScanOfItsOwn() {
    drain(true);
    scanFindingNothing(() -> {});
    drain(false);
    assertThat(drained()).isFalse();

    drain(true);
    assertThat(drained()).isFalse();
  }

  @Test
  void aScanProvesNothingIfTheDriveWasAwayForAnyOfIt() {
    drain(true);
    scanFindingNothing(() -> {
      ledger.endProbe(FLASH, Reading.unusable(Health.ABSENT));
      node.pass(0);
    });
    assertThat(drained()).as("unmounted").isFalse();

    scanFindingNothing(() -> node.pass(4));
    assertThat(drained()).as("silent").isFalse();

    scanFindingNothing(
        () -> ledger.endProbe(FLASH, Reading.of(9, CEILING, CEILING, Traffic.UNKNOWN)));
    assertThat(drained()).as("another filesystem").isFalse();

    ledger.endProbe(FLASH, Reading.unusable(Health.FAILED));
    scanFindingNothing(() -> node.pass(0));
    assertThat(drained()).as("failed at the start").isFalse();
  }

  @Test
  void aDriveThatFallsSilentIsNotDrainedUntilItIsScannedAgain() {
    drain(true);
    scanFindingNothing(() -> {});
    node.passWithoutProbe(4);
    assertThat(drained()).isFalse();

    node.pass(0);
    assertThat(drained()).isFalse();

    scanFindingNothing(() -> {});
    assertThat(drained()).isTrue();
  }

  private void drain(boolean draining) {
    ledger.configure(FLASH, HALF, draining);
  }

  private void scanFindingNothing(Runnable meanwhile) {
    ledger.beginScan(FLASH);
    meanwhile.run();
    ledger.endScan(FLASH, ImmutableMap.of());
  }

  private boolean drained() {
    return ledger.status(FLASH).drained;
  }

  @Test
  void aLongRunningJobHoldsUpADrainOnlyWhileItHasFilesOrAWorkDirThere() {
    node.new Task("stream", Role.LONG_LIVED);
    Fixture.Task task = node.task("batch");
    assertThat(ledger.placeWorkDir(task.id)).isEqualTo(FLASH);
    drain(true);
    scanFindingNothing(() -> {});
    assertThat(drained()).isFalse();

    ledger.containerEnded(task.id);
    ledger.placeWorkDir(node.task("batch").id);
    ledger.beginScan(FLASH);
    ledger.endScan(FLASH, ImmutableMap.of("stream-user/stream", 0L));

    assertThat(drained()).isTrue();
  }
}
