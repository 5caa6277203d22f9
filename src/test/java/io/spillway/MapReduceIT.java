package io.spillway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.spillway.testing.Cluster;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.FileWatch;
import io.spillway.testing.Processes;
import io.spillway.testing.SmallDrive;
import io.spillway.testing.Sort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
final class MapReduceIT {
  private static final int MEGABYTES = 32;
  private static final long INPUT_BYTES = (long) MEGABYTES << 20;

  @TempDir Path home;

  @Test
  void aSortThatFitsLeavesTheHardDisksToYarnAndTheApplicationMaster() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 400);
        Cluster cluster = new Cluster(home)) {
      Configuration settings = cluster.nodeSettings(drive.root.resolve("yarn"));
      settings.setInt(YarnConfiguration.NM_LOG_RETAIN_SECONDS, 3600);
      // Only the first web server in a JVM to ask for this sink gets any figures.
      settings.setBoolean("hadoop.prometheus.endpoint.enabled", true);
      ClusterNode node = cluster.start(settings);
      Sort sort = new Sort(cluster, MEGABYTES);
      try (FileWatch flash = new FileWatch(drive.root);
          FileWatch hdds = new FileWatch(node.home)) {
        sort.run();

        assertThat(hdds.bytesOf(Sort.TASK_FILES)).isZero();
        assertThat(flash.bytesOf("_spill_")).isGreaterThan(INPUT_BYTES / 2);
        assertThat(flash.bytesOf("/file\\.out$")).isGreaterThan(INPUT_BYTES);
        assertThat(flash.bytesOf("/map_")).isPositive();
        assertThat(flash.bytesOf("_000002/launch_container.sh")).isPositive();
        assertThat(flash.bytesOf("_000001/|/nmPrivate/|/filecache/")).isZero();
      }
      assertThat(sort.isSorted()).isTrue();
      node.awaitEmptyDisks();
      Map<String, Long> jmx = node.figures();
      assertThat(jmx.get("FlashAllocatedBytes")).isBetween(3 * INPUT_BYTES, 4 * INPUT_BYTES);
      assertThat(jmx)
          .containsEntry("SpilledAllocations", 0L)
          .containsEntry("FlashReservedBytes", 0L)
          .containsEntry("AgentsAdded", 7L)
          .containsEntry("HooksFailed", 0L)
          .containsEntry("InternalErrors", 0L);
      assertThat(node.get("/jmx?qry=Hadoop:service=NodeManager,name=Spillway*"))
          .contains("\"FlashUsedBytes\"");
      Processes.await("/prom", () -> node.get("/prom").contains("spillway_flash_used_bytes"));
      assertTasksPrintedNothingOfOurs(node);
    }
  }

  @Test
  void aSortThatOverflowsFillsFlashUpToItsCeilingAndNoFurther() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 32);
        Cluster cluster = new Cluster(home)) {
      ClusterNode node = cluster.start(cluster.nodeSettings(drive.root.resolve("yarn")));
      Sort sort = new Sort(cluster, MEGABYTES);
      long ceiling = (long) (drive.root.toFile().getTotalSpace() * 0.88);
      try (FileWatch flash = new FileWatch(drive.root);
          FileWatch first = new FileWatch(node.localDirs.get(1));
          FileWatch second = new FileWatch(node.localDirs.get(2))) {
        sort.run();

        assertThat(flash.peakFilesystemBytes()).isBetween(ceiling / 2, ceiling);
        assertThat(first.bytesOf(Sort.TASK_FILES)).isGreaterThan(INPUT_BYTES / 8);
        assertThat(second.bytesOf(Sort.TASK_FILES)).isGreaterThan(INPUT_BYTES / 8);
      }
      assertThat(sort.isSorted()).isTrue();
      node.awaitEmptyDisks();
      Map<String, Long> jmx = node.figures();
      assertThat(jmx.get("SpilledBytes")).isGreaterThan(INPUT_BYTES / 2);
      assertThat(jmx).containsEntry("FlashReservedBytes", 0L).containsEntry("InternalErrors", 0L);
    }
  }

  @Test
  void aDriveThatAnotherProcessFillsInMidJobFailsNoTaskAndNoLaunch() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 48);
        Cluster cluster = new Cluster(home);
        FileWatch flash = new FileWatch(drive.root)) {
      Configuration settings = cluster.nodeSettings(drive.root.resolve("yarn"));
      settings.setInt(YarnConfiguration.NM_PMEM_MB, 1024);
      ClusterNode node = cluster.start(settings);
      Sort sort = new Sort(cluster, MEGABYTES);
      FutureTask<Void> filler =
          new FutureTask<>(() -> {
            Processes.await("the first spill", () -> flash.bytesOf("_spill_") > 0);
            drive.fill();
            return null;
          });
      new Thread(filler).start();

      sort.run();

      filler.get();
      assertThat(sort.isSorted()).isTrue();
      LocalDirsHandlerService dirs = node.context.getLocalDirsHandler();
      drive.empty();
      Processes.await("YARN to use the drive again", () -> dirs.getLocalDirs().size() == 3);
      node.awaitEmptyDisks();
    }
  }

  @Test
  void nodesWithAndWithoutFlashShareAJob() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 400);
        Cluster cluster = new Cluster(home)) {
      Configuration withFlash = cluster.nodeSettings(drive.root.resolve("yarn"));
      withFlash.setInt(YarnConfiguration.NM_PMEM_MB, 1024);
      ClusterNode fast = cluster.start(withFlash);
      Configuration without = cluster.nodeSettings(null);
      without.setInt(YarnConfiguration.NM_PMEM_MB, 1024);
      ClusterNode slow = cluster.start(without);
      // One spill a map, which becomes its output by a rename.
      Sort sort = new Sort(cluster, MEGABYTES).with("mapreduce.task.io.sort.mb", 32);
      try (FileWatch flash = new FileWatch(drive.root);
          FileWatch besideFlash = new FileWatch(fast.home);
          FileWatch alone = new FileWatch(slow.home)) {
        sort.run();

        assertThat(flash.bytesOf("/file\\.out$")).isPositive();
        assertThat(alone.bytesOf("/file\\.out$")).isPositive();
        assertThat(besideFlash.bytesOf(Sort.TASK_FILES)).isZero();
      }
      assertThat(sort.isSorted()).isTrue();
      assertThat(slow.figures())
          .containsEntry("FlashAllocations", 0L)
          .containsEntry("SpilledAllocations", 0L)
          .containsEntry("FlashVolumes", 0L);
    }
  }

  @Test
  @Tag("slow")
  void aDriveThatIsNotMountedGetsNothingUntilItIs() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 400);
        Cluster cluster = new Cluster(home)) {
      drive.unmount();
      ClusterNode node;
      try {
        assumeTrue(Files.getFileStore(home).equals(Files.getFileStore(Paths.get("/"))));
        node = cluster.start(cluster.nodeSettings(drive.root.resolve("yarn")));
        try (FileWatch rootFilesystem = new FileWatch(drive.root)) {
          new Sort(cluster, 4).run();
          assertThat(rootFilesystem.bytesOf("")).isZero();
        }
        assertThat(node.jmx()).containsEntry("tag.Health.1", "ABSENT");
        assertThat(node.context.getLocalDirsHandler().getLocalDirs()).hasSize(2);
      } finally {
        drive.mount();
      }

      Processes.await("YARN", () -> node.context.getLocalDirsHandler().getLocalDirs().size() == 3);
      try (FileWatch flash = new FileWatch(drive.root)) {
        new Sort(cluster, 4).run();
        assertThat(flash.bytesOf("/file\\.out$")).isGreaterThan(4 << 20);
      }
    }
  }

  @Test
  void aContradictorySettingStopsTheNodeManagerWithItsRemedy() throws Exception {
    try (Cluster cluster = new Cluster(home)) {
      Configuration settings = cluster.nodeSettings(home.resolve("flash"));
      settings.unset(YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS);

      assertThatThrownBy(() -> cluster.start(settings))
          .hasMessageContaining(
              "listener.classes: io.spillway.SpillwayListener is missing. Add it");
    }
  }

  private static void assertTasksPrintedNothingOfOurs(ClusterNode node) throws IOException {
    Set<Path> logs = FileWatch.filesUnder(node.home.resolve("logs")).keySet();
    assertThat(logs).anyMatch(log -> log.endsWith("stderr"));
    for (Path log : logs) {
      if (log.endsWith("stdout") || log.endsWith("stderr")) {
        assertThat(new String(Files.readAllBytes(log), UTF_8))
            .doesNotContainIgnoringCase("spillway", "agent", "Picked up", "VM warning");
      }
    }
  }
}
