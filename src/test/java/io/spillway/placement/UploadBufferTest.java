package io.spillway.placement;

import static io.spillway.placement.Fixture.FLASH;
import static io.spillway.placement.Fixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.protocol.Kind;
import org.junit.jupiter.api.Test;

/** An upload buffer's stream counts its bytes and can be rescued, so it needs no special care. */
final class UploadBufferTest {
  private final Fixture node = new Fixture();
  private final Fixture.Task task = node.task("app");

  @Test
  void itsHintIsNotCountedAsWritten() {
    task.place(Kind.OTHER, 64 * MIB);
    task.write(Kind.OTHER, MIB);
    task.session.close();

    assertThat(node.countedBytes).isEqualTo(MIB);
  }

  @Test
  void itsHintIsCorrectedLikeAnyOther() {
    task.place(-1, Kind.OTHER, 64 * MIB);
    task.session.release(-1, Kind.OTHER, FLASH, MIB, 1);

    assertThat(task.place(Kind.OTHER, 64 * MIB).promisedBytes).isBetween(MIB, 2 * MIB);
  }

  @Test
  void withoutAHintItGetsFlashEvenInARetryOnADriveThatIsOverHalfFull() {
    task.write(Kind.OUTPUT, 600 * MIB);

    assertThat(task.place(Kind.OTHER, 0).volume).isEqualTo(FLASH);
    assertThat(node.new Task("app", Role.RETRIED_TASK).place(Kind.OTHER, 0).volume)
        .isEqualTo(FLASH);
  }
}
