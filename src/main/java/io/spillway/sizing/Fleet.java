package io.spillway.sizing;

import static java.util.Objects.requireNonNull;

import io.spillway.history.Figure;
import io.spillway.history.HistoryFile;
import io.spillway.history.HistorySearch;
import io.spillway.history.Minute;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The histories of any number of nodes, merged. Its memory grows only with the number of files. */
@SuppressWarnings("EnumOrdinal")
public final class Fleet {
  private static final Figure[] FIGURES = Figure.values();

  /** Rates are divided by the length of a record, which must therefore not be 0. */
  private static final double SHORTEST_SECONDS = 0.001;

  final Set<String> nodes = new HashSet<>();
  final List<Day> days = new ArrayList<>();
  final Distribution temporaryBytes = new Distribution();
  final Timeline timeline = new Timeline();
  final Drives hdds = new Drives(Figure.Tier.HDD);
  final Drives flash = new Drives(Figure.Tier.FLASH);
  final Distribution cpuShare = new Distribution();
  final Distribution flashCapacityBytes = new Distribution();
  String fullestNode = "";
  long fromMillis = Long.MAX_VALUE;
  long toMillis = Long.MIN_VALUE;
  int tornFiles;
  private final double[] totals = new double[FIGURES.length];
  private final Set<String> seen = new HashSet<>();
  private final List<LeftOut> leftOut = new ArrayList<>();

  /** A file that could not be read. Its fields are part of the report's JSON. */
  public static final class LeftOut {
    public final String file;

    /** This sentence names the file and says what is wrong with it. */
    public final String problem;

    LeftOut(Path file, IOException failure) {
      this.file = file.toString();
      problem = String.valueOf(failure.getMessage());
    }
  }

  /** One file, which covers at most a day of one node. */
  static final class Day {
    final Path file;
    final long fileBytes;
    double peakBytes;

    /** Those that Spillway can place. */
    double writtenBytes;

    Day(Path file) {
      this.file = file;
      fileBytes = file.toFile().length();
    }
  }

  /**
   * The load on the hard disks or on flash. The figures are for one drive, except {@link #count}
   * and {@link #busyDrives}, which are for a node.
   */
  static final class Drives {
    final Distribution count = new Distribution();
    final Distribution bytesPerSecond = new Distribution();
    final Distribution operationsPerSecond = new Distribution();
    final Distribution utilisation = new Distribution();
    final Distribution busyDrives = new Distribution();
    private final Figure.Tier tier;

    Drives(Figure.Tier tier) {
      this.tier = tier;
    }

    void add(Minute minute, double seconds) {
      double drives = minute.get(tier.drives);
      if (drives > 0) {
        count.add(drives, seconds);
        bytesPerSecond.add(minute.get(tier.bytes) / drives / seconds, seconds);
        operationsPerSecond.add(minute.get(tier.operations) / drives / seconds, seconds);
        double busy = Math.min(drives, minute.get(tier.busySeconds) / seconds);
        utilisation.add(busy / drives, seconds);
        busyDrives.add(busy, seconds);
      }
    }
  }

  /**
   * Returns the history files among these paths and under them. The largest come first, so that
   * when a file was copied twice as it grew, the later copy is the one that counts.
   */
  public static List<Path> filesIn(List<Path> paths) throws IOException {
    Map<Path, Long> sizes = new TreeMap<>();
    for (Path path : paths) {
      HistorySearch.under(path).forEach(file -> sizes.put(file, file.toFile().length()));
    }
    List<Path> files = new ArrayList<>(sizes.keySet());
    files.sort(Comparator.comparing((Path file) -> requireNonNull(sizes.get(file))).reversed());
    return files;
  }

  /** Adds a file, unless a copy of it has been added. A bad file is added to {@link #leftOut}. */
  public void add(Path path) {
    HistoryFile file;
    try {
      file = new HistoryFile(path);
    } catch (IOException e) {
      leftOut.add(new LeftOut(path, e));
      return;
    }
    if (!seen.add(file.startMillis + " " + file.node)) {
      return;
    }
    Day day = new Day(path);
    double peakBefore = temporaryBytes.max();
    file.minutes.forEach(minute -> add(minute, day));
    tornFiles += file.torn ? 1 : 0;
    if (!file.node.isEmpty()) {
      nodes.add(file.node);
      days.add(day);
      fullestNode = day.peakBytes > peakBefore ? file.node : fullestNode;
    }
  }

  public List<LeftOut> leftOut() {
    return Collections.unmodifiableList(leftOut);
  }

  public boolean isEmpty() {
    return temporaryBytes.isEmpty();
  }

  double total(Figure figure) {
    return totals[figure.ordinal()];
  }

  private void add(Minute minute, Day day) {
    double seconds = Math.max(SHORTEST_SECONDS, minute.get(Figure.SECONDS));
    double bytes = minute.get(Figure.TEMPORARY_BYTES);
    for (Figure figure : FIGURES) {
      totals[figure.ordinal()] += minute.get(figure);
    }
    day.peakBytes = Math.max(day.peakBytes, bytes);
    day.writtenBytes +=
        Math.max(0, minute.get(Figure.WRITTEN_BYTES) - minute.get(Figure.UNPLACED_BYTES));
    fromMillis = Math.min(fromMillis, minute.startMillis());
    toMillis = Math.max(toMillis, minute.endMillis);
    temporaryBytes.add(bytes, seconds);
    timeline.add(minute.startMillis(), bytes, seconds);
    hdds.add(minute, seconds);
    flash.add(minute, seconds);
    cpuShare.add(minute.get(Figure.CPU_SHARE), seconds);
    flashCapacityBytes.add(minute.get(Figure.FLASH_CAPACITY_BYTES), seconds);
  }
}
