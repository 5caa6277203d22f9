package io.spillway.faults;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jobs.RowsJob;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.DriveFault;
import io.spillway.testing.FileWatch;
import io.spillway.testing.OnOneCluster;
import io.spillway.testing.Processes;
import io.spillway.testing.Puppet;
import io.spillway.testing.RawApp;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Faults of real filesystems under a real NodeManager, whose own disk check never comes round. */
@Timeout(240)
@Tag("slow")
final class DiskFaultsIT extends OnOneCluster {

  @TempDir Path home;

  @ParameterizedTest
  @EnumSource
  void aJobFinishesRightWhenFlashInMidJob(DriveFault fault) throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 128);
        Signals signals = new Signals(home)) {
      ClusterNode node = start(cluster.nodeSettings(drive.root.resolve("yarn")));
      LocalDirsHandlerService dirs = node.context.getLocalDirsHandler();
      signals.on(
          "writing",
          () -> {
            Processes.await("the first map", () -> holdsAnIndex(drive));
            fault.strike(drive);
            if (!fault.health.equals("READY")) {
              Processes.await("YARN to leave the drive", () -> dirs.getLocalDirs().size() == 2);
              assertThat(dirs.getDiskFullLocalDirs()).hasSize(fault.losesFiles() ? 0 : 1);
              node.awaitAttribute("tag.Health.1", fault.health);
              assertThat(dirs.areDisksHealthy()).isTrue();
              assertThat(whereANewContainerWrites()).startsWith(node.home);
            }
            // The job's second map would wait for ever.
            drive.thaw();
          });
      try (RowsJob job = new RowsJob(cluster, signals)) {
        assertThat(job.awaitRightRows() > 0).as("tasks were retried").isEqualTo(fault.losesFiles());
      }
      Processes.await("the job to be cleaned up", () -> node.context.getContainers().isEmpty());

      fault.mend(drive);

      Processes.await("YARN to use the drive again", () -> dirs.getLocalDirs().size() == 3);
      assertThat(whereANewContainerWrites()).startsWith(drive.root);
      node.awaitEmptyDisks();
      assertThat(node.figures())
          .containsEntry("FlashReservedBytes", 0L)
          .containsEntry("HooksFailed", 0L);
    }
  }

  @Test
  void aRunningContainerLeavesFlashThatPassesYarnsThresholdAndReturnsWhenTheTenantLeaves()
      throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 64)) {
      ClusterNode node = start(cluster.nodeSettings(drive.root.resolve("yarn")));
      LocalDirsHandlerService dirs = node.context.getLocalDirsHandler();
      try (RawApp app = new RawApp(cluster)) {
        Puppet task = app.puppet();

        Path link = task.write(1);

        drive.fillTo(0.93);
        dirs.checkDirs();

        assertThat(dirs.getDiskFullLocalDirs()).hasSize(1);
        String name = link.toString().replaceFirst(".*/usercache/", "usercache/");
        assertThat(Paths.get(dirs.getLocalPathForRead(name).toString())).startsWith(drive.root);
        assertThat(task.write()).startsWith(node.home);
        drive.empty();
        task.awaitWritesUnder(drive.root);
        assertThat(task.finish()).isZero();
      }
    }
  }

  /** Tez's local fetch does no more than this with an output whose index is on a hard disk. */
  @Test
  void aFileOnADeadDriveIsKnownToBeLostAsSoonAsItIsLookedUp() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 64)) {
      ClusterNode node = start(cluster.nodeSettings(drive.root.resolve("yarn")));
      try (RawApp app = new RawApp(cluster)) {
        Puppet task = app.puppet();
        Path name = task.write(1);
        assertThat(name.toRealPath()).startsWith(drive.root);
        String find = "find " + name.getFileName();
        assertThat(task.order(find)).isEqualTo(name.toString());

        drive.die();
        node.awaitAttribute("tag.Health.1", "FAILED");

        Processes.await("the loss", () -> task.order(find).contains("was lost"));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TURNS_READ_ONLY", "RUNS_OUT_OF_INODES", "IS_FILLED_BY_ANOTHER_TENANT"})
  void spillsAvoidAHardDiskThat(DriveFault fault) throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 32);
        SmallDrive hdd = new SmallDrive(home, "hdd", 64)) {
      ClusterNode node =
          start(settings(drive, hdd.root.resolve("yarn"), home.resolve("sound/yarn")));
      try (RawApp app = new RawApp(cluster)) {
        Puppet task = app.puppet();
        assertThat(task.write()).startsWith(drive.root);
        drive.fill();

        fault.strike(hdd);

        node.awaitAttribute("tag.Health.2", fault.health);
        for (int file = 0; file < 8; file++) {
          assertThat(task.write()).startsWith(home.resolve("sound"));
        }
      }
    }
  }

  @Test
  void withEveryDiskFullTheNodeIsAsUnhealthyAsOnStock() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 32);
        SmallDrive hdd = new SmallDrive(home, "hdd", 32);
        LocalDirsHandlerService stock = new LocalDirsHandlerService()) {
      Configuration settings = settings(drive, hdd.root.resolve("yarn"));
      LocalDirsHandlerService ours = start(settings).context.getLocalDirsHandler();
      stock.init(settings);

      for (SmallDrive next : Arrays.asList(drive, hdd)) {
        next.fill();
        stock.checkDirs();
        ours.checkDirs();

        assertThat(ours.getDiskFullLocalDirs())
            .containsExactlyInAnyOrderElementsOf(stock.getDiskFullLocalDirs());
        assertThat(ours.areDisksHealthy())
            .isEqualTo(stock.areDisksHealthy())
            .isEqualTo(next == drive);
      }
    }
  }

  private static Configuration settings(SmallDrive drive, Path... hdds) {
    Path flash = drive.root.resolve("yarn");
    Configuration settings = cluster.nodeSettings(flash);
    settings.set(
        YarnConfiguration.NM_LOCAL_DIRS,
        flash + "," + Arrays.stream(hdds).map(Path::toString).collect(joining(",")));
    return settings;
  }

  private static ClusterNode start(Configuration settings) throws Exception {
    settings.setLong(YarnConfiguration.NM_DISK_HEALTH_CHECK_INTERVAL_MS, MINUTES.toMillis(60));
    settings.setInt(YarnConfiguration.NM_PMEM_MB, 2560);
    return cluster.start(settings);
  }

  private static boolean holdsAnIndex(SmallDrive drive) {
    return FileWatch.filesUnder(drive.root).entrySet().stream()
        .anyMatch(file ->
            file.getKey().toString().contains("file.out.index+") && file.getValue().size() > 0);
  }

  private static Path whereANewContainerWrites() throws Exception {
    try (RawApp app = new RawApp(cluster)) {
      Puppet task = app.puppet();
      Path file = task.write();
      assertThat(task.finish()).isZero();
      return file.getParent().getParent();
    }
  }
}
