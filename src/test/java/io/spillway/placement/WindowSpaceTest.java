package io.spillway.placement;

import static io.spillway.placement.Fixture.FLASH;
import static io.spillway.placement.Fixture.MIB;
import static io.spillway.protocol.PlacementService.NO_VOLUME;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.protocol.Kind;
import io.spillway.protocol.Placement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class WindowSpaceTest {
  private final Fixture node = new Fixture();
  private final Fixture.Task task = node.task("app");
  private final WindowSpace space = node.ledger.windowSpaceOf("app", "app-user");

  @Test
  void windowsTakeAtMostHalfOfTheCeilingAndGiveItBack() {
    Placement all = space.promise(MIB, Fixture.CEILING);

    assertThat(all.promisedBytes).isEqualTo(Fixture.CEILING / 2);
    assertThat(space.promise(MIB, MIB).isNowhere()).isTrue();
    assertThat(task.write(Kind.SPILL, 600 * MIB)).isNotEqualTo(FLASH);

    space.cancel(FLASH, all.promisedBytes);
    assertThat(node.reserved()).isZero();
    assertThat(task.write(Kind.SPILL, 600 * MIB)).isEqualTo(FLASH);
  }

  @Test
  void aHogMayTakeTheRoomOfAnIdleApplicationsWindowsAndGivesItBackWhenTheyAreNeeded() {
    task.write(Kind.INDEX, 1000L * Journal.INDEX_BYTES_PER_SEGMENT);
    node.usedBytes[FLASH] += Fixture.CEILING;
    node.pass(1);
    for (int output = 0; output < 50; output++) {
      task.write(Kind.OUTPUT, 10 * MIB);
    }
    node.usedBytes[FLASH] -= Fixture.CEILING;
    node.pass(600);

    Fixture.Task hog = node.task("hog");
    assertThat(hog.fillWithOutput()).isGreaterThan(950);
    assertThat(hog.poll(true).volume).isEqualTo(NO_VOLUME);

    assertThat(space.promise(40 * MIB, 40 * MIB).isNowhere()).isTrue();
    node.pass(1);
    assertThat(hog.poll(true).volume).isEqualTo(FLASH);
  }

  @Test
  void anotherUserCannotTakeAnApplicationsRoom() {
    assertThat(node.ledger.windowSpaceOf("app", "another-user")).isNull();
  }

  @ParameterizedTest(name = "{0} reducers")
  @CsvSource({"1000, true", "2, false"})
  void outputMakesRoomForWindowsOnlyIfItsBlocksAreSmall(int reducers, boolean moves) {
    task.write(Kind.INDEX, (long) reducers * Journal.INDEX_BYTES_PER_SEGMENT);
    task.fillWithOutput();
    for (int output = 0; output < 50; output++) {
      task.write(Kind.OUTPUT, 10 * MIB);
    }
    node.pass(1);

    assertThat(task.poll(true).volume).isEqualTo(moves ? FLASH : NO_VOLUME);
  }
}
