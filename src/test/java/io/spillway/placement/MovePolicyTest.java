package io.spillway.placement;

import static io.spillway.placement.Fixture.FLASH;
import static io.spillway.placement.Fixture.MIB;
import static io.spillway.protocol.PlacementService.NO_VOLUME;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import io.spillway.protocol.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
  void onlyAFewOfAnApplicationsAgentsMove() {
    Fixture.Task second = node.task("app");
    List<Fixture.Task> others =
        Stream.generate(() -> node.task("app")).limit(Moves.MAX_MOVERS - 1).collect(toList());
    task.fillWithOutput();
    node.pass(60);

    assertThat(task.poll(false).volume).isEqualTo(FLASH);
    assertThat(others).allMatch(other -> other.poll(false).volume == FLASH);
    assertThat(second.poll(false).volume).isEqualTo(NO_VOLUME);
    task.session.close();
    assertThat(second.poll(false).volume).isEqualTo(FLASH);
  }

  @Test
  void overflowThatMoreRoomWouldNotPreventMovesNothing() {
    task.fillWithOutput();
    Fixture.Task other = node.task("other");
    node.pass(1);
    while (!task.poll(true).isNone()) {
      moveOut(10);
      node.pass(2);
      other.poll(true);
    }
    node.ledger.setWriteBudgetSpent(FLASH, 1);

    for (int second = 0; second < 3; second++) {
      assertThat(other.write(Kind.SPILL, 200 * MIB)).isNotEqualTo(FLASH);
      node.pass(1);
      assertThat(task.poll(true).isNone()).isTrue();
    }
  }

  @Test
  void outputMovesForItsOwnApplicationsSpills() {
    task.fillWithOutput();
    assertThat(task.write(Kind.SPILL, 200 * MIB)).isNotEqualTo(FLASH);
    node.pass(1);

    assertThat(task.poll(true).volume).isEqualTo(FLASH);
  }

  @ParameterizedTest(name = "disks {0}% busy")
  @CsvSource({"0, 550, 700", "100, 130, 200"})
  void movesKeepToTheHardDisksIdleTimeOrToAQuarterOfIt(
      int busyPercent, long leastMib, long mostMib) {
    for (int second = 1; second <= 100; second++) {
      Arrays.fill(node.traffic, 1, 4, new Traffic(0, 0, 10L * busyPercent * second, 0));
      task.write(Kind.OUTPUT, 9 * MIB);
      node.pass(1);
    }
    node.ledger.setUserLimits(new UserLimits(ImmutableMap.of("app-user", 0.0), ImmutableMap.of()));

    long mib = 0;
    for (; !task.poll(true).isNone(); mib += 10) {
      moveOut(10);
    }

    assertThat(mib).isBetween(leastMib, mostMib);
  }

  private void moveOut(long mib) {
    task.session.moved(FLASH, task.session.placeMove(mib * MIB, Volumes.ANY).volume, mib * MIB);
    node.usedBytes[FLASH] -= mib * MIB;
  }
}
