package io.spillway;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jobs.SparkBlocksJob;
import io.spillway.jobs.SparkJob;
import io.spillway.jobs.SparkRun;
import io.spillway.settings.Setting;
import io.spillway.testing.Cluster;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.FileWatch;
import io.spillway.testing.Flash;
import io.spillway.testing.NodeProcess;
import io.spillway.testing.Processes;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Spark on YARN with the external shuffle service, dynamic allocation and removeShuffle. */
@Timeout(400)
@Tag("slow")
final class SparkOnYarnIT {
  private static List<String> stock;

  @TempDir Path home;

  @BeforeAll
  static void runStock(@TempDir Path home) throws Exception {
    stock = SparkRun.stockResults(home);
  }

  @ParameterizedTest
  @EnumSource
  void theShuffleServiceServesAndFreesWhatDepartedExecutorsWrote(Flash flash) throws Exception {

    try (SmallDrive drive = new SmallDrive(home, flash.megabytes);
        Cluster cluster = new Cluster(home);
        Signals signals = flash.signals(home, drive)) {
      Configuration settings = cluster.nodeSettings(drive.root.resolve("yarn"));
      int port = SparkRun.addShuffleService(settings);
      settings.setInt(YarnConfiguration.NM_PMEM_MB, 2560);
      ClusterNode node = cluster.start(settings);
      List<Path> held = new ArrayList<>();
      signals.on("holding", () -> held.addAll(shuffleData(node)));
      signals.on(
          "removed",
          () -> Processes.await("space to come back", () -> shuffleData(node).isEmpty()));

      SparkRun run = new SparkRun(submit(cluster, port, flash, signals));

      assertThat(run.results()).isEqualTo(stock);
      assertThat(run.output).doesNotContain("Lost task");
      node.awaitEmptyDisks();
      Map<String, Long> jmx = node.figures();
      assertThat(jmx).containsEntry("HooksFailed", 0L).containsEntry("FlashReservedBytes", 0L);
      // An output that has just been moved is in two places for a moment.
      assertThat(
              held.stream()
                  .map(file -> file.toString().replaceAll(".*[/+](shuffle_\\w+\\.data).*", "$1"))
                  .distinct())
          .hasSize(8);
      if (flash == Flash.ROOMY) {
        assertThat(held).allMatch(file -> file.startsWith(drive.root));
        assertThat(jmx.get("FlashFetchBytes")).isPositive();
        assertThat(jmx).containsEntry("SpilledBytes", 0L);
      } else {
        assertThat(jmx.get("RescuedFiles")).isPositive();
      }
    }
  }

  @Test
  void aDrainMovesADepartedExecutorsOutputAndEndsWhileTheJobRuns() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 256);
        Cluster cluster = new Cluster(home);
        Signals signals = new Signals(home);
        NodeProcess node = new NodeProcess(cluster.nodeSettings(drive.root.resolve("yarn")))) {
      int port = SparkRun.addShuffleService(node.settings);
      node.settings.setInt(YarnConfiguration.NM_PMEM_MB, 2560);
      node.start();
      signals.on(
          "written",
          () ->
              Processes.await(
                  "the executor to leave",
                  () -> node.log().matches("(?s).*_000002 transitioned from \\w+ to DONE.*")));
      signals.on(
          "reading",
          () -> {
            assertThat(FileWatch.filesUnder(drive.root).keySet())
                .filteredOn(file -> file.toString().matches(".*_000002/.*\\.data.*"))
                .hasSize(4);
            node.settings.set(Setting.DRAIN_DIRS.key, node.localDirs.get(0).toString());
            node.writeSettings();
            node.awaitAttribute("VolumeDrained.1", 1);
            drive.replace();
          });
      List<String> settings = SparkRun.withDepartingExecutors(port, SparkRun.settings(false));
      // A task that has a file open there would keep the drive from being unmounted.
      settings.add("spark.shuffle.readHostLocalDisk=false");

      SparkRun run =
          new SparkRun(
              SparkRun.submit(
                  cluster, settings, SparkBlocksJob.class, signals.dir.toString(), "1"));

      assertThat(run.output).doesNotContain("Lost task");
      assertThat(node.figures()).containsEntry("MovedFiles", 8L).containsEntry("HooksFailed", 0L);
      node.awaitEmptyDisks();
    }
  }

  private static ProcessBuilder submit(Cluster cluster, int port, Flash flash, Signals signals)
      throws Exception {
    List<String> settings =
        SparkRun.withDepartingExecutors(port, SparkRun.settings(flash == Flash.FILLING));
    Collections.addAll(
        settings,
        // Makes Spark put a variable before the java of its command.
        "spark.executor.extraLibraryPath=/nowhere",

        // With roomy flash every fetch goes through the service to disk; otherwise it is
        // host-local.
        "spark.shuffle.readHostLocalDisk=" + (flash != Flash.ROOMY),
        "spark.network.maxRemoteBlockSizeFetchToMem=100k");
    return SparkRun.submit(cluster, settings, SparkJob.class, signals.dir.toString(), "true");
  }

  private static List<Path> shuffleData(ClusterNode node) {
    return node.localDirs.stream()
        .flatMap(dir -> FileWatch.filesUnder(dir).keySet().stream())
        .filter(file -> file.getFileName().toString().contains("_0.data"))
        .collect(toList());
  }
}
