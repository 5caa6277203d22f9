package io.spillway.simulator;

import io.spillway.sizing.ModelledDrive;
import io.spillway.text.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** Prints how the real policy does on a trace, beside first-fit and the clairvoyant bound. */
@Command(
    name = "bin/simulate",
    mixinStandardHelpOptions = true,
    description = "Replays a trace through the real policy, on modelled disks.")
public final class Simulator {
  private static final double GIGABYTE = 1e9;
  private static final String ROW = "%-10s %9s %10s %9s %13s %9s %6s %11s %10s%n";

  @Option(
      names = "--drive-gb",
      split = ",",
      scope = ScopeType.INHERIT,
      description = "The drives (default: 800,3200,6400).")
  List<Double> drives = Arrays.asList(800.0, 3200.0, 6400.0);

  @Option(names = "--shrink", scope = ScopeType.INHERIT, description = "Divide every size by this.")
  long shrink = 1;

  @Option(
      names = "--one-segment",
      scope = ScopeType.INHERIT,
      description = "Read each file in one piece, with no windows.")
  boolean oneSegment;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Simulator()).execute(arguments));
  }

  @Command(description = "Modelled half-days of a dense node.")
  void model(
      @Parameters(paramLabel = "FIRST_SEED") long first,
      @Parameters(paramLabel = "LAST_SEED") long last) {
    printHeading();
    for (long seed = first; seed <= last; seed++) {
      print("seed " + seed, ModelledNode.trace(seed));
    }
  }

  @Command(description = "One node's part of a workload of SWIM's.")
  void swim(
      @Parameters(paramLabel = "FILE") Path file, @Parameters(paramLabel = "NODES") double nodes)
      throws IOException {
    printHeading();
    print("SWIM", ModelledNode.swim(Files.readAllLines(file), nodes));
  }

  @Command(description = "A trace in a NodeManager's log.")
  void log(@Parameters(paramLabel = "FILE") Path file) throws IOException {
    printHeading();
    try (Stream<String> log = Files.lines(file)) {
      print("log", RecordedTrace.read(log));
    }
  }

  static long ceilingOf(long driveBytes) {
    return (long) (driveBytes * ModelledDrive.CEILING_SHARE);
  }

  private static void printHeading() {
    System.out.printf(
        ROW,
        "trace",
        "drive",
        "first-fit",
        "Spillway",
        "with windows",
        "on flash",
        "moved",
        "small jobs",
        "too early");
  }

  private void print(String name, List<TracedFile> whole) {
    List<TracedFile> trace =
        ModelledNode.shrink(oneSegment ? ModelledNode.inOneSegment(whole) : whole, shrink);
    drives.parallelStream()
        .map(size -> row(name, trace, (long) (size * GIGABYTE) / shrink))
        .forEachOrdered(System.out::print);
  }

  private static String row(String name, List<TracedFile> trace, long driveBytes) {
    double bound = Yardsticks.clairvoyantBound(trace, ceilingOf(driveBytes));
    Outcome outcome = Replay.of(trace, driveBytes);
    return String.format(
        ROW,
        name,
        Format.bytes((double) driveBytes),
        Format.percent(Yardsticks.firstFit(trace, ceilingOf(driveBytes)) / bound),
        Format.percent(outcome.savedSeconds() / bound),
        Format.percent(outcome.shareWithWindows(bound)),
        Format.percent(outcome.flashShare()),
        Format.percent(outcome.movedShare()),
        Format.percent(outcome.smallJobsShare()),
        Format.bytes(outcome.earlyBytes));
  }
}
