package io.spillway.placement;

import static io.spillway.placement.Fixture.FLASH;
import static io.spillway.placement.Fixture.MIB;
import static io.spillway.protocol.PlacementService.NO_VOLUME;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.protocol.Kind;
import org.junit.jupiter.api.Test;

/** Output is written at 10 MiB a second here, so the drive turns over in 100 seconds. */
final class MovePolicyTest {
  private final Fixture node = new Fixture();
  private final Fixture.Task task = node.task("app");

  @Test
  void outputIsColdAfterHalfATurnover() {
    task.fillWithOutput();
    node.pass(40);
    assertThat(task.poll(false).volume).isEqualTo(NO_VOLUME);

    node.pass(20);
    assertThat(task.poll(false).volume).isEqualTo(FLASH);
  }

  @Test
  void nothingMovesFromADriveThatWasNeverTight() {
    for (int file = 0; file < 80; file++) {
      task.write(Kind.OUTPUT, 10 * MIB);
      node.pass(1);
    }
    node.pass(10_000);

    assertThat(task.poll(false).volume).isEqualTo(NO_VOLUME);
  }

  @Test
  void aReadOrARunningTaskKeepsOutputWarm() {
    task.fillWithOutput();
    node.pass(60);
    node.ledger.outputRead("app");
    assertThat(task.poll(false).volume).isEqualTo(NO_VOLUME);

    node.pass(60);
    assertThat(task.poll(true).volume).isEqualTo(NO_VOLUME);
  }

  @Test
  void evenABusyApplicationMakesWayForOneThatIsRefusedButNoMoreThanThatNeeds() {
    task.fillWithOutput();
    assertThat(node.task("newcomer").write(Kind.SPILL, 50 * MIB)).isNotEqualTo(FLASH);
    node.pass(1);
    assertThat(task.poll(true).volume).isEqualTo(FLASH);

    task.session.moved(FLASH, NO_VOLUME, 100 * MIB);
    node.usedBytes[FLASH] -= 100 * MIB;
    node.pass(1);

    assertThat(task.poll(true).volume).isEqualTo(NO_VOLUME);
    assertThat(task.write(Kind.OUTPUT, 50 * MIB)).isNotEqualTo(FLASH);
    assertThat(node.task("newcomer").write(Kind.SPILL, 50 * MIB)).isEqualTo(FLASH);
  }

  @Test
  void onlyOneOfAnApplicationsAgentsMoves() {
    Fixture.Task second = node.task("app");
    task.fillWithOutput();
    node.pass(60);

    assertThat(task.poll(false).volume).isEqualTo(FLASH);
    assertThat(second.poll(false).volume).isEqualTo(NO_VOLUME);
    task.session.close();
    assertThat(second.poll(false).volume).isEqualTo(FLASH);
  }
}
