package io.spillway.sizing;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.spillway.history.Figure;
import io.spillway.history.HistoryWriter;
import io.spillway.history.Minute;
import io.spillway.history.Sampler;
import io.spillway.protocol.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Sizes a fleet so simple that each answer can be worked out on paper.
 *
 * <p>Two nodes run for one day. Each writes a 10 GB file every hour and keeps it for 6 minutes,
 * except at noon. Then node a writes 320 GB and keeps it for 2 minutes, and node b writes 20 GB.
 * That makes 46 x 10 + 320 + 20 = 800 GB. Each node has 12 hard disks, half busy. The plan is for
 * nodes that do 4 times the work, so the files become 40 GB, 80 GB and 1,280 GB.
 */
final class SizingTest {
  private static final long GB = 1_000_000_000;
  private static final int DAY_MINUTES = 1440;

  private final Plan plan = new Plan();
  private double fleetHddGigabytes = 2000;
  private Kind kind = Kind.SPILL;
  private boolean withAsMuchUnplaced;
  @TempDir Path home;

  SizingTest() {
    plan.scale = 4;
  }

  @Test
  void percentilesAreOverTheMinutesOfAllNodes() throws IOException {
    Sizing sizing = size();

    // Of 2,880 minutes, the fullest 2 hold 1,280 GB, the next 6 hold 80 GB and the next 276 hold 40
    // GB. The 99.9th percentile is the 3rd fullest, and the 95th is the 145th.
    assertThat(sizing.temporaryBytes.max).isCloseTo(1280e9, withinPercentage(0.01));
    assertThat(sizing.temporaryBytes.p999).isCloseTo(80e9, withinPercentage(1));
    assertThat(sizing.temporaryBytes.p95).isCloseTo(40e9, withinPercentage(1));
    assertThat(sizing.temporaryBytes.p50).isZero();
    assertThat(sizing.fullestNode).isEqualTo("a");
  }

  @Test
  void enduranceIsFiveYearsOfOnePlannedNodesWrites() throws IOException {
    // A node writes 800 / 2 x 4 = 1,600 GB a day, for 1,825 days.
    assertThat(size().enduranceBytesOverFiveYears).isCloseTo(2.92e15, withinPercentage(0.01));
  }

  @ParameterizedTest
  @CsvSource({
    // No file fits.
    "20, 0, 0",
    // All but the largest fit: 480 of 800 GB, and 0.6 x 1,600 / 400 drive writes a day.
    "400, 0.6, 2.4",
    "3200, 1, 0.5"
  })
  void aDriveTakesTheFilesThatFitOnIt(long gigabytes, double share, double driveWrites)
      throws IOException {
    Sizing.Drive drive = size(gigabytes).drives.get(0);

    assertThat(drive.flashShare).isCloseTo(share, within(1e-6));
    assertThat(drive.driveWritesPerDay).isCloseTo(driveWrites, within(1e-6));
  }

  @ParameterizedTest
  @CsvSource({
    "0.5, 3, 400",
    // The 400 GB drive would be written 2.4 times a day, and the 800 GB drive 1.2 times.
    "0.5, 2, 800",
    "0.95, 3, 3200",
    "0.95, 0.3, 6400",
    "0.95, 0.2, "
  })
  void theSmallestDriveThatTakesTheShareAndLastsIsRecommended(
      double share, double rating, Long gigabytes) throws IOException {
    plan.wantedFlashShare = share;
    plan.ratedDriveWritesPerDay = rating;

    Sizing.Drive drive = size(20, 400, 800, 3200, 6400).recommendedDrive;

    assertThat(drive == null ? null : Long.valueOf(drive.bytes / GB)).isEqualTo(gigabytes);
  }

  @ParameterizedTest
  @CsvSource({
    // Temporary data is 1,600 of 2,000 GB, so 20% remains: 6 busy disks x 0.2 x 4 / 0.7 = 6.9.
    "2000, 3200, 7",
    // The 320 GB that overflow add 640 / 2,000: 6 x 0.52 x 4 / 0.7 = 17.8.
    "2000, 400, 18",
    // Temporary data would explain all traffic, but 16% is kept: 6 x 0.16 x 4 / 0.7 = 5.5.
    "1600, 3200, 6"
  })
  void hardDisksAreSizedForTheTrafficThatRemains(
      double trafficGigabytes, long driveGigabytes, int hdds) throws IOException {
    fleetHddGigabytes = trafficGigabytes;
    plan.wantedFlashShare = 0.5;

    assertThat(size(driveGigabytes).hddsNeeded).isEqualTo(hdds);
  }

  @Test
  void outputThatOverflowsWearsTheDriveAsWindows() throws IOException {
    kind = Kind.OUTPUT;

    Sizing.Drive drive = size(400).drives.get(0);

    assertThat(drive.windowShare).isCloseTo(0.4, within(1e-6));
    assertThat(drive.driveWritesPerDay).isCloseTo(1600.0 / 400, within(1e-6));
  }

  @Test
  void noDriveIsPromisedWhatSpillwayCannotPlace() throws IOException {
    withAsMuchUnplaced = true;

    Sizing sizing = size(400, 3200);

    assertThat(sizing.drives.get(0).flashShare).isCloseTo(0.3, within(1e-6));
    assertThat(sizing.recommendedDrive.flashShare).isCloseTo(0.5, within(1e-6));
    assertThat(Findings.cautions(sizing))
        .anyMatch(line -> line.startsWith("50% of the temporary bytes"));
  }

  @Test
  void costIsTheNodeAndItsDrivesOverTheWorkThatItDoes() throws IOException {
    plan.prices = new Plan.Prices(5000, 8000, 200, 100);

    Sizing.Cost cost = size(3200).costPerUnitOfWork;

    // Today it is 5,000 + 12 x 200, and as planned (8,000 + 7 x 200 + 3.2 x 100) / 4.
    assertThat(cost.today).isEqualTo(7400);
    assertThat(cost.planned).isEqualTo(2430);
  }

  private Sizing size(long... driveGigabytes) throws IOException {
    writeDay("a", 320 * GB, 2);
    writeDay("b", 20 * GB, 6);
    Fleet fleet = new Fleet();
    Fleet.filesIn(Arrays.asList(home)).forEach(fleet::add);
    plan.driveBytes = LongStream.of(driveGigabytes).mapToObj(size -> size * GB).collect(toList());
    return new Sizing(fleet, plan, share -> {});
  }

  private void writeDay(String node, long noonBytes, int noonMinutes) throws IOException {
    AtomicLong now = new AtomicLong(ModelledHistory.START_MILLIS);
    Sampler sampler = new Sampler(now::get);
    HistoryWriter writer = new HistoryWriter(home, () -> node);
    for (int hour = 0; hour < 24; hour++) {
      long bytes = hour == 12 ? noonBytes : 10 * GB;
      int keptMinutes = hour == 12 ? noonMinutes : 6;
      sampler.finished(hour, kind, bytes, 0, false);
      sampler.finished(hour, Kind.UNKNOWN, withAsMuchUnplaced ? bytes : 0, 0, false);
      for (int past = 0; past < 60; past++) {
        if (past == keptMinutes) {
          sampler.ended(hour);
        }
        Minute minute = new Minute(now.addAndGet(60_000));
        minute.add(Figure.SECONDS, 60);
        minute.add(Figure.TEMPORARY_BYTES, past < keptMinutes ? (double) bytes : 0);
        minute.add(Figure.HDDS, 12);
        minute.add(Figure.HDD_BUSY_SECONDS, 6 * 60);
        minute.add(Figure.HDD_BYTES, fleetHddGigabytes * GB / (2 * DAY_MINUTES));
        writer.append(minute, sampler);
      }
    }
  }
}
