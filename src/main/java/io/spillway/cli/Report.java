package io.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Range;
import io.spillway.history.HistoryWriter;
import io.spillway.settings.Settings;
import io.spillway.sizing.Findings;
import io.spillway.sizing.Fleet;
import io.spillway.sizing.Page;
import io.spillway.sizing.Plan;
import io.spillway.sizing.Sizing;
import io.spillway.text.Format;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Sizes the drive from the history of one node or many. */
@Command(
    name = "report",
    description =
        "Merges nodes' histories into one HTML page that sizes the flash drive and the hard disks.",
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  hadoop jar spillway.jar report",
      "  hadoop jar spillway.jar report --collect histories/",
      "  hadoop jar spillway.jar report histories/ --scale 6 --drive-gb 3200,6400",
      "  hadoop jar spillway.jar report histories/ --json --node-price 9000 \\",
      "      --hdd-price 250 --flash-price-per-tb 150"
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:The report was written.",
      "1:A history or a node was left out, or no page could be written.",
      "2:Wrong usage."
    })
final class Report extends Subcommand {
  /** More bars than this would not fit the chart. */
  private static final int MAX_SIZES = 16;

  private static final double GIGABYTE = 1e9;

  // These ranges are wider than any real plan. They catch slips, and keep the arithmetic finite.
  private static final Range<Double> SCALES = Range.closed(0.01, 1000.0);
  private static final Range<Double> FLASH_PERCENTS = Range.closed(1.0, 100.0);
  private static final Range<Double> DRIVE_WRITES = Range.closed(0.01, 1e6);
  private static final Range<Double> HEADROOM_PERCENTS = Range.closed(0.0, 90.0);
  private static final Range<Double> DRIVE_GIGABYTES = Range.closed(0.001, 1e6);
  private static final Range<Double> PRICES = Range.closed(0.0, 1e12);

  /** A node that takes longer than this over one answer is left out. */
  private static final int ANSWER_SECONDS = 20;

  private final Plan plan = new Plan();

  @Parameters(
      paramLabel = "PATH",
      description = "History files, or dirs to search for them. By default, this node's.")
  private List<Path> paths = new ArrayList<>();

  @Option(
      names = "--collect",
      paramLabel = "DIR",
      description = "First copy the nodes' histories to this dir, through their web servers.")
  private @Nullable Path collected;

  @Option(
      names = "--node",
      split = ",",
      paramLabel = "NODE",
      description = "A host, host:port or URL to collect from. By default, every node.")
  private List<String> nodes = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The page (default: ${DEFAULT-VALUE}).")
  private Path output = Paths.get("spillway-report.html");

  @Option(
      names = "--scale",
      paramLabel = "N",
      description = "Plan for nodes that do N times the work (default: ${DEFAULT-VALUE}).")
  private double scale = plan.scale;

  @Option(
      names = "--drive-gb",
      split = ",",
      paramLabel = "GB",
      description = "The drive sizes to compare.")
  private List<Double> driveGigabytes = new ArrayList<>();

  @Option(
      names = "--flash-percent",
      paramLabel = "N",
      description = "Of temporary bytes, that the drive must take (default: ${DEFAULT-VALUE}).")
  private double flashPercent = 100 * plan.wantedFlashShare;

  @Option(
      names = "--dwpd",
      paramLabel = "N",
      description =
          "The drive writes a day that the drive is rated for (default: ${DEFAULT-VALUE}).")
  private double dwpd = plan.ratedDriveWritesPerDay;

  @Option(
      names = "--headroom-percent",
      paramLabel = "N",
      description = "Of the hard disks' time, to keep free (default: ${DEFAULT-VALUE}).")
  private double headroomPercent = 100 * plan.headroom;

  @ArgGroup(exclusive = false, heading = "%nPrices, in any one currency:%n")
  private @Nullable Prices prices;

  static final class Prices {
    @Option(
        names = "--node-price",
        required = true,
        paramLabel = "N",
        description = "Today's node, without its drives.")
    double node;

    @Option(
        names = "--planned-node-price",
        paramLabel = "N",
        description = "The planned node, without its drives. Needed with --scale.")
    @Nullable Double plannedNode;

    @Option(
        names = "--hdd-price",
        required = true,
        paramLabel = "N",
        description = "One hard disk.")
    double hdd;

    @Option(
        names = "--flash-price-per-tb",
        required = true,
        paramLabel = "N",
        description = "A terabyte of flash.")
    double flashTerabyte;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    readPlan();
    require(nodes.isEmpty() || collected != null, "--node needs --collect.");
    boolean allCollected = collected == null || collect(collected);
    Fleet fleet = read(paths.isEmpty() ? Arrays.asList(ownHistory()) : paths);
    Sizing sizing;
    try (Progress replaying = new Progress(err(), "Replaying")) {
      sizing = new Sizing(fleet, plan, replaying::reach);
    }
    Files.write(output, Page.of(sizing).getBytes(UTF_8));
    print(sizing);
    return fleet.leftOut().isEmpty() && allCollected ? 0 : 1;
  }

  /** Returns whether every node gave its history. */
  private boolean collect(Path dir) throws IOException, InterruptedException {
    Configuration conf = NodeConfiguration.read(site);
    NodeWeb web = new NodeWeb(conf, 1000 * ANSWER_SECONDS);
    Set<URI> addresses =
        (nodes.isEmpty() ? ClusterNodes.list(conf, ANSWER_SECONDS) : nodes)
            .stream().map(web::addressOf).collect(toSet());
    paths.add(Files.createDirectories(dir));
    NodeSurvey survey;
    try (Progress copying = new Progress(err(), "Copying " + addresses.size() + " node(s)")) {
      AtomicInteger done = new AtomicInteger();
      survey =
          NodeSurvey.of(
              web,
              addresses,
              (double) DAYS.toSeconds(1),
              node -> HistoryCopy.update(node, dir),
              (node, copy) -> copying.reach((double) done.incrementAndGet() / addresses.size()));
    }
    survey.problems().forEach(err()::println);
    return survey.problems().isEmpty();
  }

  private void readPlan() {
    plan.scale = within("--scale", scale, SCALES);
    plan.wantedFlashShare = within("--flash-percent", flashPercent, FLASH_PERCENTS) / 100;
    plan.ratedDriveWritesPerDay = within("--dwpd", dwpd, DRIVE_WRITES);
    plan.headroom = within("--headroom-percent", headroomPercent, HEADROOM_PERCENTS) / 100;
    require(
        driveGigabytes.size() <= MAX_SIZES, "--drive-gb takes at most " + MAX_SIZES + " sizes.");
    plan.driveBytes =
        driveGigabytes.stream()
            .map(size -> (long) (within("--drive-gb", size, DRIVE_GIGABYTES) * GIGABYTE))
            .collect(toList());
    if (prices != null) {
      require(
          prices.plannedNode != null || scale == 1,
          "With --scale and prices, give --planned-node-price too.");
      plan.prices =
          new Plan.Prices(
              price("--node-price", prices.node),
              price(
                  "--planned-node-price",
                  prices.plannedNode == null ? prices.node : prices.plannedNode),
              price("--hdd-price", prices.hdd),
              price("--flash-price-per-tb", prices.flashTerabyte));
    }
  }

  private Path ownHistory() throws IOException {
    Path dir =
        new Settings(NodeConfiguration.readForNodeManager(site))
            .stateDir()
            .resolve(HistoryWriter.DIR);
    if (Files.notExists(dir)) {
      throw new IOException(
          "This node has no history in "
              + dir
              + ". Spillway starts one a minute after the NodeManager.");
    }
    return dir;
  }

  private Fleet read(List<Path> places) throws IOException {
    List<Path> files = Fleet.filesIn(places);
    Fleet fleet = new Fleet();
    try (Progress reading = new Progress(err(), "Reading " + files.size() + " file(s)")) {
      for (int index = 0; index < files.size(); index++) {
        fleet.add(files.get(index));
        reading.reach((index + 1.0) / files.size());
      }
    }
    fleet.leftOut().forEach(file -> err().println(Format.plain(file.problem)));
    if (fleet.isEmpty()) {
      throw new IOException(
          "No history was found in " + places + ". Get the nodes' with --collect DIR.");
    }
    return fleet;
  }

  private void print(Sizing sizing) {
    if (json) {
      out().println(toJson(sizing));
      return;
    }
    out().printf("%s%n%n", Findings.scope(sizing));
    table(
        Findings.headlines(sizing).stream()
            .map(line -> Arrays.asList(line.name, line.figure, line.remark))
            .collect(toList()));
    out().println();
    Findings.cautions(sizing).forEach(out()::println);
    out().println("The page is " + output);
  }

  private double price(String option, double value) {
    return within(option, value, PRICES);
  }

  private double within(String option, double value, Range<Double> allowed) {
    double least = allowed.lowerEndpoint();
    double most = allowed.upperEndpoint();
    require(
        value >= least && value <= most,
        option
            + " must be between "
            + BigDecimal.valueOf(least).stripTrailingZeros().toPlainString()
            + " and "
            + Format.number(most)
            + ", not "
            + value
            + ".");
    return value;
  }
}
