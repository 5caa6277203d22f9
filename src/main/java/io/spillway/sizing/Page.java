package io.spillway.sizing;

import static io.spillway.metrics.Words.bytes;
import static io.spillway.metrics.Words.number;
import static io.spillway.metrics.Words.percent;
import static io.spillway.sizing.Chart.escape;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import io.spillway.metrics.Words;
import java.io.IOException;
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
import org.jspecify.annotations.Nullable;

/** A sizing as one HTML page that needs no other file and runs no script. */
public final class Page {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("MMM d HH:mm", Locale.ENGLISH).withZone(ZoneOffset.UTC);

  private final Sizing sizing;
  private final StringBuilder html = new StringBuilder();

  private Page(Sizing sizing) {
    this.sizing = sizing;
  }

  public static String of(Sizing sizing) throws IOException {
    Page page = new Page(sizing);
    page.headlines();
    page.drives();
    page.temporaryData();
    page.load();
    return Resources.toString(Resources.getResource(Page.class, "page.html"), UTF_8)
        .replace("<!-- body -->", page.html);
  }

  private void headlines() {
    element("p", Findings.scope(sizing));
    Findings.cautions(sizing).forEach(caution -> element("aside", caution));
    sizing.leftOut.forEach(file -> element("aside", "Left out: " + file.problem));
    html.append("<ul>");
    for (List<String> line : Findings.headlines(sizing)) {
      html.append("<li>");
      element("span", line.get(0));
      element("strong", line.get(1));
      element("span", line.get(2));
      html.append("</li>");
    }
    html.append("</ul>\n");
  }

  private void drives() {
    element("h2", "Share of temporary bytes on flash, by drive size");
    element(
        "p",
        "The recorded files are replayed through Spillway's own policy. The recommended drive is the smallest that takes "
            + percent(sizing.wantedFlashShare)
            + " of them within "
            + number(sizing.ratedDriveWritesPerDay)
            + " drive writes a day."
            + (sizing.flash == null
                ? ""
                : " Today's drives took " + percent(sizing.measuredFlashShare) + "."));
    Chart chart = new Chart("Share on flash by drive size", 1, Words::percent);
    List<List<String>> rows = new ArrayList<>();
    for (Sizing.Drive drive : sizing.drives) {
      String size = bytes((double) drive.bytes);
      chart.bar(
          rows.size(),
          sizing.drives.size(),
          size,
          drive.flashShare,
          percent(drive.flashShare),
          drive.equals(sizing.recommendedDrive));
      rows.add(
          Arrays.asList(
              size,
              percent(drive.flashShare),
              number(drive.driveWritesPerDay),
              bytes(drive.flashShare * sizing.enduranceBytesOverFiveYears)));
    }
    html.append(chart);
    table(Arrays.asList("Drive", "On flash", "Drive writes a day", "Written in five years"), rows);
  }

  private void temporaryData() {
    element("h2", "Temporary data on a node");
    element(
        "p",
        "Each minute's peak on each node; times are UTC."
            + (sizing.fullestNode.isEmpty() ? "" : " The most was on " + sizing.fullestNode + "."));
    List<Sizing.Period> periods = sizing.temporaryBytesOverTime;
    long first = periods.get(0).startMillis;
    long length = periods.get(periods.size() - 1).startMillis - first;
    double[] xs =
        periods.stream()
            .mapToDouble(
                period -> length == 0 ? 0.5 : (double) (period.startMillis - first) / length)
            .toArray();
    Chart chart = new Chart("Temporary data over time", sizing.temporaryBytes.max, Words::bytes);
    Map<String, ToDoubleFunction<Sizing.Levels>> levels =
        ImmutableMap.of(
            "maximum",
            all -> all.max,
            "p99.9",
            all -> all.p999,
            "p95",
            all -> all.p95,
            "p50",
            all -> all.p50);
    List<List<String>> rows = new ArrayList<>();
    levels.forEach(
        (name, level) -> {
          chart.line(name, xs, periods.stream().mapToDouble(level).toArray());
          rows.add(0, Arrays.asList(name, bytes(level.applyAsDouble(sizing.temporaryBytes))));
        });
    for (double x : length == 0 ? new double[] {0.5} : new double[] {0, 0.25, 0.5, 0.75, 1}) {
      chart.tick(x, TIME.format(Instant.ofEpochMilli(first + (long) (x * length))));
    }
    html.append(chart);
    table(Arrays.asList("Over the whole time", "Bytes"), rows);
  }

  private void load() {
    element("h2", "Load today");
    element(
        "p",
        "For each drive, HDFS included: the mean, and in brackets the 95th percentile of minutes, which the chart shows. The number of hard disks needed is for this load, not for HDFS's capacity.");
    Map<String, Sizing.Rate> utilisation = new LinkedHashMap<>();
    List<List<String>> rows = new ArrayList<>();
    addLoad("Hard disk", sizing.hdd, utilisation, rows);
    addLoad("Flash", sizing.flash, utilisation, rows);
    utilisation.put("CPU", sizing.cpuUtilisation);
    rows.add(Arrays.asList("CPU", "", "", "", rate(sizing.cpuUtilisation, Words::percent)));
    Chart chart = new Chart("Utilisation at p95", 1, Words::percent);
    int index = 0;
    for (Map.Entry<String, Sizing.Rate> part : utilisation.entrySet()) {
      chart.bar(
          index++,
          utilisation.size(),
          part.getKey(),
          part.getValue().p95,
          percent(part.getValue().p95),
          false);
    }
    html.append(chart);
    table(Arrays.asList("Part", "A node has", "Throughput", "IOPS", "Utilisation"), rows);
  }

  private static void addLoad(
      String name,
      Sizing.@Nullable Load load,
      Map<String, Sizing.Rate> utilisation,
      List<List<String>> rows) {
    if (load != null) {
      utilisation.put(name, load.utilisation);
      rows.add(
          Arrays.asList(
              name,
              number(load.drivesPerNode),
              rate(load.bytesPerSecond, value -> bytes(value) + "/s"),
              rate(load.operationsPerSecond, Words::number),
              rate(load.utilisation, Words::percent)));
    }
  }

  private static String rate(Sizing.Rate rate, DoubleFunction<String> format) {
    return format.apply(rate.mean) + " (" + format.apply(rate.p95) + ")";
  }

  private void table(List<String> heads, List<List<String>> rows) {
    html.append("<table><tr>");
    heads.forEach(head -> element("th", head));
    for (List<String> row : rows) {
      html.append("</tr><tr>");
      row.forEach(cell -> element("td", cell));
    }
    html.append("</tr></table>\n");
  }

  private void element(String name, String text) {
    html.append('<')
        .append(name)
        .append('>')
        .append(escape(text))
        .append("</")
        .append(name)
        .append(">\n");
  }
}
