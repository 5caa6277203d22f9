package io.spillway.placement;

import static io.spillway.placement.Fixture.CEILING;
import static io.spillway.placement.Fixture.FLASH;
import static io.spillway.placement.Fixture.MIB;
import static io.spillway.protocol.PlacementService.NO_VOLUME;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import io.spillway.protocol.Kind;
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

  private long flashHeld() {
    return node.ledger.applications().get(0).flashHeldBytes;
  }

  private void scan(int volume, long foundBytes) {
    node.ledger.beginScan(volume);
    node.ledger.endScan(volume, ImmutableMap.of("app-user/app", foundBytes));
  }
}
