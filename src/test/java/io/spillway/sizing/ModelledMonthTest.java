package io.spillway.sizing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Checks that a month of many small and a few huge jobs survives being thinned, stored and merged.
 * The figures are those that {@link ModelledHistory} aims for; {@link SizingTest} checks the
 * method.
 */
final class ModelledMonthTest {
  private static Fleet fleet;

  @BeforeAll
  static void aMonthOfEightNodes(@TempDir Path home) throws IOException {
    fleet = new Fleet();
    for (int node = 0; node < 8; node++) {
      ModelledHistory.write(home.resolve("node" + node), node, 30);
    }
    for (Path file : Fleet.filesIn(Arrays.asList(home))) {
      fleet.add(file);
    }
  }

  @Test
  void theModelsFiguresComeBackSixTimesAsLarge() {
    Plan plan = new Plan();
    plan.scale = 6;

    Sizing sizing = new Sizing(fleet, plan, share -> {});

    Percentage near = Percentage.withPercentage(8);
    assertThat(sizing.enduranceBytesOverFiveYears).isCloseTo(16e15, near);
    assertThat(sizing.temporaryBytes.p999).isCloseTo(2.4e12, near);
    assertThat(sizing.temporaryBytes.max).isCloseTo(10e12, near);
    assertThat(sizing.drives).extracting(drive -> drive.flashShare).isSorted().endsWith(1.0);
    assertThat(sizing.recommendedDrive.bytes).isEqualTo(3_200_000_000_000L);
    assertThat(sizing.temporaryBytesOverTime).hasSizeBetween(120, 240);
  }
}
