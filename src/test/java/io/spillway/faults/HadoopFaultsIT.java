package io.spillway.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableList;
import io.spillway.jobs.HoldingCodec;
import io.spillway.jobs.Moment;
import io.spillway.jobs.RowsJob;
import io.spillway.jobs.TezJob;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.DriveFault;
import io.spillway.testing.FileWatch;
import io.spillway.testing.OnOneCluster;
import io.spillway.testing.Processes;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import io.spillway.testing.Undo;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * MapReduce and Tez, with their default retry settings, under faults of a real drive. One fault
 * strikes when a task of the job is held at each moment of its side of the shuffle.
 */
@Tag("slow")
@Timeout(400)
final class HadoopFaultsIT extends OnOneCluster {
  private static final Pattern FINISHED_OUTPUT =
      Pattern.compile("/attempt(_[0-9a-z]+){5}(_[0-9]+_[0-9]+)?/file.out.index\\+");

  @TempDir Path home;

  enum Side {
    /** A fourth task has finished, and its output has not been read. */
    PRODUCERS(Moment.WRITING_A_SPILL, Moment.SPILLS_WRITTEN, Moment.MERGING_SPILLS),
    CONSUMERS(
        Moment.READING_AN_OUTPUT,
        Moment.WRITING_FETCHED_INPUT,
        Moment.INPUT_FETCHED,
        Moment.READING_INPUT),
    /** Tez's consumers on the producers' node read the output where it lies. */
    LOCAL_CONSUMERS(Moment.READING_AN_OUTPUT, Moment.INPUT_FETCHED, Moment.READING_INPUT);

    final ImmutableList<Moment> moments;

    Side(Moment... moments) {
      this.moments = ImmutableList.copyOf(moments);
    }
  }

  static List<Arguments> cells() {
    List<Arguments> cells = new ArrayList<>();
    int row = 0;
    for (String engine : new String[] {"MapReduce", "Tez"}) {
      for (Side side : Side.values()) {
        if (side == Side.LOCAL_CONSUMERS && engine.equals("MapReduce")) {
          continue;
        }
        for (DriveFault fault : Cells.some(Cells.FAULTS, ++row)) {
          for (Object type : Cells.some(Arrays.asList(SmallDrive.Filesystem.values()), row)) {
            cells.add(Arguments.of(engine, side, type, fault));
          }
        }
      }
    }
    return cells;
  }

  @ParameterizedTest(name = "{0}, {1}: {2} {3}")
  @MethodSource("cells")
  void theJobEndsWithTheRightRows(
      String engine, Side side, SmallDrive.Filesystem type, DriveFault fault) throws Exception {
    try (SmallDrive drive = new SmallDrive(home, type);
        Signals signals = new Signals(home)) {
      ClusterNode node = start(drive, 6144);
      signals.onAll(
          "held",
          side.moments.size(),
          () -> {
            Processes.await("an output", () -> outputsOn(drive) > 0);
            fault.strike(drive);
          });
      int producers = side == Side.PRODUCERS ? 4 : 2;
      int consumers = side == Side.PRODUCERS ? 1 : 4;
      String[] settings = {
        Moment.HELD + "=" + Joiner.on(',').join(side.moments),
        Moment.DIR + "=" + signals.dir,
        RowsJob.MAPS + "=" + producers,
        "mapreduce.job.reduces=" + consumers,
        "mapreduce.reduce.shuffle.memory.limit.percent=0.25",
        "mapreduce.map.output.compress=true",
        "mapreduce.map.output.compress.codec=" + HoldingCodec.class.getName(),
        TezJob.SOURCES + "=" + producers,
        TezJob.MIDDLES + "=" + consumers,
        "tez.runtime.compress=true",
        "tez.runtime.compress.codec=" + HoldingCodec.class.getName(),
        "tez.runtime.optimize.local.fetch=" + (side != Side.CONSUMERS)
      };

      long retries;
      if (engine.equals("Tez")) {
        retries = TezJob.runWithRetries(cluster, signals, settings);
      } else {
        try (RowsJob job = new RowsJob(cluster, signals, settings)) {
          retries = job.awaitRightRows();
        }
      }

      assertThat(retries).as("the fault cost something").isPositive();
      assertThat(node.figures()).containsEntry("HooksFailed", 0L);
    }
  }

  static List<Arguments> faultsUnderWindows() {
    List<Arguments> cells = new ArrayList<>();
    for (String engine : new String[] {"MapReduce", "Tez"}) {
      for (DriveFault fault : Cells.some(Cells.FAULTS, cells.size())) {
        cells.add(Arguments.of(engine, fault));
      }
    }
    return cells;
  }

  /**
   * The output overflows while another tenant fills the drive, which is empty again for the
   * readers.
   */
  @ParameterizedTest(name = "{0}: the drive {1}")
  @MethodSource("faultsUnderWindows")
  void theJobEndsWithTheRightRowsWhenItsWindowsAreLost(String engine, DriveFault fault)
      throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 128);
        Signals signals = new Signals(home)) {
      ClusterNode node = start(drive, 1536);
      drive.fillFor(node);
      FutureTask<Void> strike =
          new FutureTask<>(() -> {
            Processes.await("a window", () -> !FileWatch.filesUnder(drive.windows()).isEmpty());
            fault.strike(drive);
            return null;
          });
      signals.on(
          engine.equals("Tez") ? "between" : "held",
          () -> {
            drive.emptyFor(node);
            new Thread(strike).start();
          });

      if (engine.equals("Tez")) {
        TezJob.runWithRetries(cluster, signals, TezJob.MIDDLES + "=24");
      } else {
        try (RowsJob job = new RowsJob(cluster, signals, RowsJob.inSmallBlocks(signals))) {
          job.awaitRightRows();
        }
      }

      strike.get();
      assertThat(node.figures()).containsEntry("HooksFailed", 0L);
    }
  }

  /** With NodeManager recovery on, reducers repeat a failed read for a while. */
  @ParameterizedTest(name = "{0} nodes, {1} maps, {2} reducers, recovery {3}, drive {4}")
  @CsvSource({"1, 22, 1, true, DIES", "3, 9, 2, false, CRASHES_AND_IS_REPAIRED"})
  void mapReduceSurvivesTheLossOfAllTheOutputOfANode(
      int nodes, int maps, int reducers, boolean recovery, DriveFault fault) throws Exception {
    try (Undo undo = Undo.atExit()) {
      List<SmallDrive> drives = new ArrayList<>();
      for (int node = 0; node < nodes; node++) {
        drives.add(undo.closing(new SmallDrive(home, "flash" + node, 64)));
        start(drives.get(node), nodes == 1 ? 1536 : 1024);
      }
      Signals signals = undo.closing(new Signals(home));
      RowsJob job =
          undo.closing(
              new RowsJob(
                  cluster,
                  signals,
                  RowsJob.MAPS + "=" + maps,
                  RowsJob.ROWS_PER_MAP + "=1000",
                  "mapreduce.job.reduces=" + reducers,
                  YarnConfiguration.NM_RECOVERY_ENABLED + "=" + recovery));
      Processes.await(
          "nearly all maps",
          () -> drives.stream().mapToLong(HadoopFaultsIT::outputsOn).sum() >= maps - 1);
      SmallDrive fullest =
          Collections.max(drives, Comparator.comparingLong(HadoopFaultsIT::outputsOn));
      long lost = outputsOn(fullest);

      fault.strike(fullest);

      assertThat(job.awaitRightRows()).as("each is run again once").isBetween(lost, lost + 3);
    }
  }

  private static ClusterNode start(SmallDrive drive, int memoryMegabytes) throws Exception {
    Configuration settings = cluster.nodeSettings(drive.root.resolve("yarn"));
    settings.setInt(YarnConfiguration.NM_PMEM_MB, memoryMegabytes);
    return cluster.start(settings);
  }

  private static long outputsOn(SmallDrive drive) {
    return FileWatch.filesUnder(drive.root).entrySet().stream()
        .filter(file -> FINISHED_OUTPUT.matcher(file.getKey().toString()).find())
        .filter(file -> file.getValue().size() > 0)
        .count();
  }
}
