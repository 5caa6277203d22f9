package io.spillway.placement;

import static io.spillway.placement.Fixture.FLASH;
import static io.spillway.placement.Fixture.MIB;
import static io.spillway.protocol.PlacementService.NO_VOLUME;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Applications that all want the whole drive, and move output when they are told to. */
final class SharesTest {
  private final Fixture node = new Fixture();
  private final List<Fixture.Task> tasks = new ArrayList<>();

  @Test
  void fiftyApplicationsOfOneUserShareOneShare() {
    IntStream.range(0, 50).forEach(app -> start("ann"));
    start("bob");

    compete();

    assertThat(mibOf("bob")).isBetween(440L, 510L);
    assertThat(mibOf("ann")).isBetween(440L, 510L);
  }

  @Test
  void aChangeOfWeightsTakesEffectOnAFullDrive() {
    start("ann");
    start("bob");
    compete();

    node.ledger.setUserLimits(new UserLimits(ImmutableMap.of("ann", 3.0), ImmutableMap.of()));
    compete();

    assertThat(mibOf("ann")).isBetween(690L, 750L);
    assertThat(mibOf("bob")).isBetween(220L, 260L);
  }

  @Test
  void aCapHoldsOverAllOfAUsersApplicationsEvenOnAnEmptyDrive() {
    node.ledger.setUserLimits(
        new UserLimits(ImmutableMap.of(), ImmutableMap.of("*", ceiling -> ceiling / 10)));
    start("ann");
    start("ann");

    compete();

    assertThat(mibOf("ann")).isBetween(90L, 100L);
    assertThat(node.lastReason()).isEqualTo(Reason.OVER_CAP);
    assertThat(tasks.get(0).session.extend(-1, Kind.SPILL, FLASH, 0, 20 * MIB).isRefused())
        .isTrue();
  }

  @Test
  void zeroTakesAUserOffFlashAndLeavesItToTheOthers() {
    start("ann");
    start("bob");
    compete();

    node.ledger.setUserLimits(
        new UserLimits(ImmutableMap.of(), ImmutableMap.of("ann", ceiling -> 0)));
    compete();

    assertThat(mibOf("ann")).isZero();
    assertThat(mibOf("bob")).isGreaterThan(940);
    assertThat(tasks.get(0).place(Kind.INDEX, 100).volume).isNotEqualTo(FLASH);
    assertThat(node.ledger.placeWorkDir(tasks.get(0).id)).isNotEqualTo(FLASH);
    assertThat(node.ledger.windowSpaceOf("app0", "ann").promise(1, MIB).isNowhere()).isTrue();
  }

  private void start(String user) {
    tasks.add(node.new Task("app" + tasks.size(), user, Role.TASK));
  }

  private void compete() {
    long bytes = tasks.size() > 10 ? MIB : 4 * MIB;
    for (int second = 0; second < 600; second++) {
      for (Fixture.Task task : tasks) {
        task.write(Kind.OUTPUT, bytes);
        if (!task.poll(true).isNone()) {
          task.session.moved(FLASH, NO_VOLUME, bytes);
          node.usedBytes[FLASH] -= bytes;
        }
      }
      node.pass(1);
    }
  }

  private long mibOf(String user) {
    return node.ledger.applications().stream()
            .filter(app -> app.user.equals(user))
            .mapToLong(app -> app.flashHeldBytes)
            .sum()
        / MIB;
  }
}
