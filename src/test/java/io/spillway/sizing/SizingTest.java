package io.spillway.sizing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SizingTest {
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
  void twittersFiguresAtSixTimesTheDensityGiveTwittersAnswers() {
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

  @Test
  void aDriveThatWouldWearOutIsNotRecommended() {
    Plan plan = new Plan();
    plan.ratedDriveWritesPerDay = 0.3;

    assertThat(new Sizing(fleet, plan, share -> {}).recommendedDrive.bytes)
        .isEqualTo(6_400_000_000_000L);
  }

  @Test
  void costIsTheNodeAndItsDrivesOverTheWorkThatItDoes() {
    Plan plan = new Plan();
    plan.scale = 2;
    plan.driveBytes = Arrays.asList(4_000_000_000_000L);
    plan.prices = new Plan.Prices(5000, 8000, 200, 100);

    Sizing sizing = new Sizing(fleet, plan, share -> {});

    assertThat(sizing.hddsNeeded).isBetween(1, 11);
    assertThat(sizing.costPerUnitOfWork.today).isEqualTo(5000 + 12 * 200);
    assertThat(sizing.costPerUnitOfWork.planned)
        .isEqualTo((8000 + sizing.hddsNeeded * 200 + 400) / 2.0);
  }
}
