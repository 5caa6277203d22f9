package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jobs.TezJob;
import io.spillway.testing.Cluster;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.FileWatch;
import io.spillway.testing.Flash;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import java.nio.file.Path;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A real DAG with local fetch, one task container at a time. */
@Timeout(300)
final class TezIT {

  @TempDir Path home;

  @Test
  void aJobThatOptsOutKeepsToTheHardDisks() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 12);
        FileWatch flash = new FileWatch(drive.root);
        Cluster cluster = new Cluster(home);
        Signals signals = new Signals(home)) {
      ClusterNode node = cluster.start(cluster.nodeSettings(drive.root.resolve("yarn")));

      TezJob.run(
          cluster,
          signals,
          "tez.am.launch.env=SPILLWAY_DISABLED=true",
          "tez.task.launch.env=SPILLWAY_DISABLED=true");

      assertThat(flash.bytesOf("/appcache/")).isZero();
      assertThat(node.figures())
          .containsEntry("AgentsAdded", 0L)
          .containsEntry("FlashAllocations", 0L);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aReusedContainerGivesTheRightRowsAndLeavesNothing(Flash flash) throws Exception {
    try (SmallDrive drive = new SmallDrive(home, flash.megabytes);
        Cluster cluster = new Cluster(home);
        Signals signals = flash.signals(home, drive)) {
      ClusterNode node = cluster.start(cluster.nodeSettings(drive.root.resolve("yarn")));
      try (FileWatch onFlash = new FileWatch(drive.root);
          FileWatch onHdds = new FileWatch(node.home)) {
        String compress = "tez.runtime.compress=" + (flash == Flash.FILLING);

        TezJob.run(cluster, signals, compress);

        assertThat(onFlash.bytesOf("/file\\.out$")).isPositive();
        assertThat(onHdds.bytesOf("/file\\.out$") == 0).isEqualTo(flash == Flash.ROOMY);
      }
      node.awaitEmptyDisks();
      assertThat(node.figures())
          .containsEntry("AgentsAdded", 2L)
          .containsEntry("HooksFailed", 0L)
          .containsEntry("FlashReservedBytes", 0L);
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"true, ROOMY", "false, FILLING"})
  void spillsThatAreNeverMergedAreOutput(boolean pipelined, Flash flash) throws Exception {
    try (SmallDrive drive = new SmallDrive(home, flash.megabytes);
        Cluster cluster = new Cluster(home);
        Signals signals = new Signals(home)) {
      ClusterNode node = cluster.start(cluster.nodeSettings(drive.root.resolve("yarn")));
      try (FileWatch onHdds = new FileWatch(node.home)) {
        TezJob.run(
            cluster,
            signals,
            "tez.runtime.enable.final-merge.in.output=false",
            "tez.runtime.pipelined-shuffle.enabled=" + pipelined);

        assertThat(onHdds.bytesOf("/file\\.out") == 0).isEqualTo(flash == Flash.ROOMY);
      }
      node.awaitEmptyDisks();
      assertThat(node.figures().get("FlashOutputBytes")).isPositive();
      assertThat(node.figures())
          .containsEntry("FlashSpillBytes", 0L)
          .containsEntry("HooksFailed", 0L);
    }
  }

  @Test
  void localFetchFindsOutputOnFlashThatYarnHasTakenAway() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 256);
        Cluster cluster = new Cluster(home);
        Signals signals = new Signals(home)) {
      ClusterNode node = cluster.start(cluster.nodeSettings(drive.root.resolve("yarn")));
      LocalDirsHandlerService dirs = node.context.getLocalDirsHandler();
      signals.on(
          "between",
          () -> {
            drive.fill();
            dirs.checkDirs();
            assertThat(dirs.getDiskFullLocalDirs()).hasSize(1);
            assertThat(FileWatch.filesUnder(drive.root).keySet())
                .anyMatch(file -> file.toString().contains("/file.out+"));
          });

      TezJob.run(cluster, signals, "tez.am.container.reuse.enabled=false");

      node.awaitEmptyDisks();
    }
  }
}
