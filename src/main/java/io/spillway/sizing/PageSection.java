package io.spillway.sizing;

import static io.spillway.text.Format.bytes;
import static io.spillway.text.Format.number;
import static io.spillway.text.Format.percent;

import com.google.common.collect.ImmutableMap;
import io.spillway.text.Format;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/** One chart of the page, and the rows of the table below it. */
final class PageSection {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("MMM d HH:mm", Locale.ENGLISH).withZone(ZoneOffset.UTC);

  /** Highest first, which is the order of the legend and of the colours in the style sheet. */
  private static final ImmutableMap<String, ToDoubleFunction<Sizing.Levels>> LEVELS =
      ImmutableMap.<String, ToDoubleFunction<Sizing.Levels>>builder()
          .put("maximum", levels -> levels.max)
          .put("p99.9", levels -> levels.p999)
          .put("p95", levels -> levels.p95)
          .put("p50", levels -> levels.p50)
          .buildOrThrow();

  // These are positions along a chart's horizontal axis, which runs from 0 to 1.
  private static final double MIDDLE = 0.5;
  private static final double[] QUARTERS = {0, 0.25, 0.5, 0.75, 1};

  // The templates read these fields.
  final Chart chart;
  final List<List<String>> rows = new ArrayList<>();

  private PageSection(Chart chart) {
    this.chart = chart;
  }

  static PageSection drives(Sizing sizing) {
    PageSection section =
        new PageSection(new Chart("Share on flash by drive size", 1, Format::percent));
    for (Sizing.Drive drive : sizing.drives) {
      String size = bytes((double) drive.bytes);
      String share = percent(drive.flashShare);
      section.chart.bar(
          sizing.drives.size(),
          size,
          drive.flashShare,
          share,
          drive.equals(sizing.recommendedDrive));
      section.rows.add(
          Arrays.asList(
              size,
              share,
              number(drive.driveWritesPerDay),
              bytes((drive.flashShare + drive.windowShare) * sizing.enduranceBytesOverFiveYears)));
    }
    return section;
  }

  static PageSection temporaryData(Sizing sizing) {
    PageSection section =
        new PageSection(
            new Chart("Temporary data over time", sizing.temporaryBytes.max, Format::bytes));
    List<Sizing.Period> periods = sizing.temporaryBytesOverTime;
    long firstMillis = periods.get(0).startMillis;
    long spanMillis = periods.get(periods.size() - 1).startMillis - firstMillis;
    double[] positions =
        periods.stream()
            .mapToDouble(period ->
                spanMillis == 0 ? MIDDLE : (double) (period.startMillis - firstMillis) / spanMillis)
            .toArray();
    LEVELS.forEach((name, level) -> {
      section.chart.line(name, positions, periods.stream().mapToDouble(level).toArray());
      section.rows.add(0, Arrays.asList(name, bytes(level.applyAsDouble(sizing.temporaryBytes))));
    });
    for (double position : spanMillis == 0 ? new double[] {MIDDLE} : QUARTERS) {
      section.chart.tick(
          position,
          TIME.format(Instant.ofEpochMilli(firstMillis + (long) (position * spanMillis))));
    }
    return section;
  }

  static PageSection load(Sizing sizing) {
    PageSection section = new PageSection(new Chart("Utilisation at p95", 1, Format::percent));
    Map<String, Sizing.Load> tiers = new LinkedHashMap<>();
    if (sizing.hdd != null) {
      tiers.put("Hard disk", sizing.hdd);
    }
    if (sizing.flash != null) {
      tiers.put("Flash", sizing.flash);
    }
    int bars = tiers.size() + 1;
    tiers.forEach((name, load) -> {
      section.chart.bar(bars, name, load.utilisation.p95, percent(load.utilisation.p95), false);
      section.rows.add(
          Arrays.asList(
              name,
              number(load.drivesPerNode),
              rate(load.bytesPerSecond, value -> bytes(value) + "/s"),
              rate(load.operationsPerSecond, Format::number),
              rate(load.utilisation, Format::percent)));
    });
    Sizing.Rate cpu = sizing.cpuUtilisation;
    section.chart.bar(bars, "CPU", cpu.p95, percent(cpu.p95), false);
    section.rows.add(Arrays.asList("CPU", "", "", "", rate(cpu, Format::percent)));
    return section;
  }

  private static String rate(Sizing.Rate rate, DoubleFunction<String> format) {
    return format.apply(rate.mean) + " (" + format.apply(rate.p95) + ")";
  }
}
