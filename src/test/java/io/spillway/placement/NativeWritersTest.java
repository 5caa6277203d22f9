package io.spillway.placement;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import io.spillway.metrics.Applications;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Flash has 2,000 MiB and a ceiling of 1,000, and each hard disk 100,000. */
final class NativeWritersTest {
  private static final int HOME = 1;

  private final Fixture node = new Fixture();
  private final Fixture.Task task = node.task("a");

  @ParameterizedTest
  @CsvSource({"1999, FLASH_HAS_ROOM", "2001, ROOM_NOT_AMPLE"})
  void aDatabaseGetsFlashOnlyIfItsHardDiskHasNoMoreRoom(long hddFreeMib, Reason reason) {
    node.usedBytes[HOME] = 100 * Fixture.CEILING - hddFreeMib * Fixture.MIB;
    node.pass(0);

    task.session.place(1, Kind.NATIVE, 0, Volumes.ANY, HOME);

    assertThat(node.lastReason()).isEqualTo(reason);
  }

  @ParameterizedTest
  @CsvSource({"900, FLASH_HAS_ROOM", "999, ROOM_NOT_AMPLE"})
  void aWriterThatCanLeaveNeedsRoomForWhatIsUnderWayAndIsPromisedNothingYet(
      long mib, Reason reason) {
    task.session.place(1, Kind.NATIVE, mib * Fixture.MIB, Volumes.ANY, HOME);

    assertThat(node.lastReason()).isEqualTo(reason);
    assertThat(node.reserved()).isZero();
  }

  @Test
  void whatANativeWriterUsesPushesOutputOffFlashThoughItIsInUse() {
    Fixture.Task other = node.task("b");
    other.write(Kind.OUTPUT, 300 * Fixture.MIB);
    node.usedBytes[Fixture.FLASH] += 600 * Fixture.MIB;
    node.pass(1);
    assertThat(other.poll(true).isNone()).isTrue();

    task.session.wrote(1, Kind.NATIVE, Fixture.FLASH, 600 * Fixture.MIB);

    assertThat(other.poll(true).isNone()).isFalse();
    assertThat(other.poll(true).idleMillis).isZero();
  }

  @Test
  void bytesThatNobodyPlacedAreShownAsSuch() {
    task.session.wrote(1, Kind.UNKNOWN, HOME, 2_000_000);
    task.session.wrote(2, Kind.SCRATCH, Fixture.FLASH, 1_000_000);

    assertThat(Applications.summary(node.ledger.applicationEnded("a")))
        .endsWith("wrote 1 MB on flash and spilled nothing; Spillway did not place another 2 MB");
  }

  @Test
  void scansCountWhatContainersWithoutAnAgentWrite() {
    node.ledger.containerStarted("b", "b-user", "script", Role.TASK);
    node.usedBytes[HOME] = Fixture.MIB;
    node.pass(11);

    for (long bytes : new long[] {500, 800, 100}) {
      node.ledger.beginScan(HOME);
      node.ledger.endScan(HOME, ImmutableMap.of("a-user/a", bytes, "b-user/b", bytes));
    }

    assertThat(node.ledger.applicationEnded("a").written.of(Reason.NOT_PLACED)).isZero();
    assertThat(node.ledger.applicationEnded("b").written.of(Reason.NOT_PLACED)).isEqualTo(800);
  }
}
