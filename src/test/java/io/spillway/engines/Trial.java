package io.spillway.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.spillway.faults.Cells;
import io.spillway.protocol.Ticket;
import io.spillway.testing.Cluster;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.DriveFault;
import io.spillway.testing.FileWatch;
import io.spillway.testing.Processes;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import io.spillway.testing.Undo;
import io.spillway.testing.WriteMeter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.assertj.core.api.SoftAssertions;

/**
 * Takes one application through several cells on one node. A cell is some work of the job's and a
 * state of the flash drive, such as "sort-ROOMY".
 *
 * <p>The job signals "next" before each cell and after the last, and "strike" in the middle of
 * each. It adds a line for each to the file "results".
 */
final class Trial implements AutoCloseable {
  /** Flash has more room than the hard disks. */
  static final String ROOMY = "ROOMY";

  /** The drive holds a quarter of what the same work wrote when it was roomy. */
  static final String QUARTER = "QUARTER";

  /** The node has no flash. */
  static final String OBSERVED = "OBSERVED";

  private static final int FLASH_MB = 4000;
  private static final int HDD_MB = 2000;

  final Configuration settings;
  final Signals signals;
  final List<String> cells = new ArrayList<>();

  private final Undo undo = Undo.atExit();
  private final Cluster cluster;
  private final SmallDrive flash;
  private final SmallDrive hdds;
  private final WriteMeter meter;
  private final Map<String, Written> written = new LinkedHashMap<>();
  private final Set<String> struck = ConcurrentHashMap.newKeySet();
  private ClusterNode node;
  private String agentsSaid = "";
  private int started;
  private Written before;

  /** What was written, by the kernel's count and by Spillway's. */
  private static final class Written {
    final Map<String, Long> figures = new HashMap<>();

    double of(String... names) {
      return Arrays.stream(names).mapToLong(figures::get).sum();
    }

    double real() {
      return of("flash", "hdds");
    }

    /** Spillway's own copies, which the kernel counts too. */
    double copied() {
      return of("MovedBytes", "WindowReadBytes");
    }

    double reported() {
      return of("FlashAllocatedBytes", "SpilledBytes", "UnplacedBytes", "ObservedBytes");
    }
  }

  /** Each work runs on a roomy drive and on a small one, and then under faults. */
  Trial(Cluster cluster, Path home, boolean hasFlash, String... works) throws Exception {
    this.cluster = cluster;
    flash = undo.closing(new SmallDrive(home, FLASH_MB));
    hdds = undo.closing(new SmallDrive(home, "hdds", HDD_MB));
    meter = undo.closing(new WriteMeter(home));
    signals = undo.closing(new Signals(home).on("next", this::next).on("strike", this::strike));
    undo.add(cluster::stopNodes);
    settings = cluster.nodeSettings(hasFlash ? flash.root.resolve("yarn") : null);
    settings.set(
        YarnConfiguration.NM_LOCAL_DIRS,
        (hasFlash ? flash.root + "/yarn," : "") + hdds.root + "/a," + hdds.root + "/b");
    settings.setInt(YarnConfiguration.NM_PMEM_MB, 6144);
    cells.add("warm-UNMEASURED");
    for (String state : hasFlash ? Arrays.asList(ROOMY, QUARTER) : Arrays.asList(OBSERVED)) {
      Arrays.stream(works).forEach(work -> cells.add(work + "-" + state));
    }
    for (int turn = 0; hasFlash && turn < works.length; turn++) {
      for (DriveFault fault : Cells.some(Cells.FAULTS, turn + 2)) {
        cells.add(works[turn] + "-" + fault);
      }
    }
  }

  void startNode() throws Exception {
    node = cluster.start(settings);
  }

  /** The dir for signals, and the cells. */
  List<String> arguments() {
    return ImmutableList.<String>builder().add(signals.dir.toString()).addAll(cells).build();
  }

  /** What a cell added to one of Spillway's counters. */
  long figure(String cell, String name) {
    return written.get(cell).figures.get(name);
  }

  void verify() throws Exception {
    assertThat(Files.readAllLines(signals.dir.resolve("results")))
        .isEqualTo(Lists.transform(cells, cell -> cell + " right"));
    SoftAssertions softly = new SoftAssertions();
    written.forEach((cell, bytes) -> verify(cell, bytes, softly));
    Map<String, Long> jmx = node.figures();
    softly.assertThat(jmx.get("HooksFailed")).as("failed hooks: %s", agentsSaid).isZero();
    softly
        .assertThat(jmx.get("InternalErrors"))
        .as("internal errors: see target/cluster.log")
        .isZero();
    softly.assertAll();
  }

  @Override
  public void close() {
    undo.close();
  }

  private void verify(String cell, Written bytes, SoftAssertions softly) {
    double share = bytes.of("flash") / bytes.real();
    double reportedShare = bytes.of("FlashAllocatedBytes") / bytes.reported();
    if (cell.matches(".*-(ROOMY|QUARTER|OBSERVED)")) {
      System.out.printf(
          "%s: %.0f MB, %.1f%% on flash; Spillway says %.0f MB, %.1f%%, and copied %.0f MB%n",
          cell,
          bytes.real() / 1e6,
          100 * share,
          bytes.reported() / 1e6,
          100 * reportedShare,
          bytes.copied() / 1e6);
    }
    if (cell.endsWith(ROOMY)) {
      softly.assertThat(share).as("the share on flash of " + cell).isGreaterThan(0.95);
    }
    if (cell.endsWith(QUARTER)) {
      softly
          .assertThat(bytes.reported() + bytes.copied())
          .as("the bytes of " + cell)
          .isCloseTo(bytes.real(), withinPercentage(5));
    }
    if (cell.endsWith(ROOMY) || cell.endsWith(OBSERVED)) {
      softly
          .assertThat(bytes.reported())
          .as("the bytes of " + cell)
          .isCloseTo(bytes.real(), withinPercentage(5));
      softly
          .assertThat(reportedShare)
          .as("the reported share of " + cell)
          .isCloseTo(share, within(0.05));
    }
    if (faultOf(cell).isPresent()) {
      softly.assertThat(struck).as("the cells that were struck with files on flash").contains(cell);
    }
  }

  private void next() throws Exception {
    if (started > 0) {
      // Agents take two seconds to report what no hook saw.
      Thread.sleep(2100);
      agentsSaid =
          Processes.run(
              "find",
              node.context.getLocalDirsHandler().getLogDirs().get(0),
              "-name",
              "spillway.log",
              "-exec",
              "head",
              "-n",
              "20",
              "{}",
              "+");
      Written since = read();
      since.figures.replaceAll((name, value) -> value - before.figures.get(name));
      written.put(cells.get(started - 1), since);
    }
    if (started < cells.size()) {
      prepare(cells.get(started++));
      before = read();
    }
  }

  private void prepare(String cell) throws Exception {
    if (cell.endsWith(QUARTER)) {
      replaceFlash((int) (written.get(cell.replace(QUARTER, ROOMY)).real() / 4) >> 20);
    } else if (faultOf(cell).isPresent()) {
      replaceFlash(FLASH_MB);
      // A container that was launched during the last fault keeps to the hard disks for life.
      node.context
          .getContainers()
          .forEach((id, container) -> {
            if (container.isRunning()
                && ""
                    .equals(container.getLaunchContext().getEnvironment().get(Ticket.FLASH_DIRS))) {
              cluster.preempt(id);
            }
          });
    }
  }

  private void replaceFlash(int megabytes) throws Exception {
    flash.replace(megabytes);
    Processes.await(
        "the drive to be laid out", () -> Files.exists(flash.root.resolve("yarn/nmPrivate")));
    node.awaitAttribute("FlashVolumesUsable", 1);
  }

  private void strike() throws Exception {
    String cell = cells.get(started - 1);
    Optional<DriveFault> fault = faultOf(cell);
    if (fault.isPresent()) {
      if (!FileWatch.filesUnder(flash.root.resolve("yarn/usercache")).isEmpty()) {
        struck.add(cell);
      }
      fault.get().strike(flash);
    }
  }

  private Written read() throws Exception {
    Written now = new Written();
    now.figures.putAll(node.figures());
    now.figures.put("flash", meter.writtenBytes(flash));
    now.figures.put("hdds", meter.writtenBytes(hdds));
    return now;
  }

  private static Optional<DriveFault> faultOf(String cell) {
    return Cells.FAULTS.stream().filter(fault -> cell.endsWith("-" + fault)).findAny();
  }
}
