package io.spillway.volume;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class WriteBudgetTest {
  private static final long HOUR = TimeUnit.HOURS.toMillis(1);
  private static final long START = 1000 * HOUR;
  private static final double PER_DAY = 2400;

  @TempDir Path home;

  @Test
  void writesFillItAndTimeDrainsIt() throws IOException {
    WriteBudget budget = started("boot");

    assertThat(budget.update(50_000, PER_DAY, START)).isZero();
    assertThat(budget.update(51_300, PER_DAY, START + HOUR)).isEqualTo(0.5);
    assertThat(budget.update(51_300, PER_DAY, START + 7 * HOUR)).isEqualTo(0.25);
  }

  @Test
  void itSurvivesARestartAndAReboot() throws IOException {
    WriteBudget first = started("boot");
    first.update(50_000, PER_DAY, START);
    first.update(51_200, PER_DAY, START);
    first.storeIfDue();

    assertThat(started("boot").update(51_800, PER_DAY, START)).isEqualTo(0.75);
    assertThat(started("next boot").update(600, PER_DAY, START)).isEqualTo(0.75);
  }

  @Test
  void opensVersionOne() throws IOException {
    String stored =
        "version=1\nbootId=b\ncounterBytes=10\nspentBytes=1200\nupdatedAtMillis=" + START;
    Files.write(home.resolve("wear"), stored.getBytes(UTF_8));

    assertThat(started("b").update(10, PER_DAY, START)).isEqualTo(0.5);
  }

  private WriteBudget started(String bootId) throws IOException {
    WriteBudget budget = new WriteBudget(home.resolve("wear"), bootId);
    budget.load();
    return budget;
  }
}
