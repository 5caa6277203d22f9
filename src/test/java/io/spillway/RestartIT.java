package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.ByteStreams;
import io.spillway.jobs.RowsJob;
import io.spillway.settings.Setting;
import io.spillway.testing.Cluster;
import io.spillway.testing.FileWatch;
import io.spillway.testing.NodeProcess;
import io.spillway.testing.Processes;
import io.spillway.testing.Puppet;
import io.spillway.testing.RawApp;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A NodeManager daemon that is killed, paused, upgraded and rolled back under running containers.
 */
@Timeout(240)
@Tag("slow")
final class RestartIT {
  @TempDir Path home;

  @Test
  void afterKillAndAfterAPauseContainersUseFlashAgain() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 128);
        Cluster cluster = new Cluster(home);
        NodeProcess node = new NodeProcess(cluster.nodeSettings(drive.root.resolve("yarn")));
        Signals signals = new Signals(home)) {
      node.settings.setInt(YarnConfiguration.NM_PMEM_MB, 2048);
      // Under a size ceiling, usage has to be rebuilt from the applications' dirs.
      node.settings.set(Setting.CEILING.key, "100m");
      node.start();
      try (RawApp app = new RawApp(cluster);
          FileWatch hdds = new FileWatch(node.home)) {
        Puppet task = app.puppet();
        assertThat(task.write(20).toRealPath()).startsWith(drive.root);
        signals.on(
            "writing",
            () -> {
              // That leaves the application master, the second map and the task.
              Processes.await(
                  "the first map to end", () -> node.log().contains("to EXITED_WITH_SUCCESS"));
              node.kill();
              assertThat(task.write()).startsWith(node.home);
              node.start();
              assertThat(node.figures().get("FlashUsedBytes")).isGreaterThan(20_000_000);
              Processes.await(
                  "every agent to reconnect", () -> node.figures().get("AgentsAttached") >= 3);
              task.awaitWritesUnder(drive.root);
            });
        try (RowsJob job = new RowsJob(cluster, signals)) {
          assertThat(job.awaitRightRows()).isZero();
        }
        assertThat(hdds.bytesOf("_m_000001_0/file.out$")).isZero();

        node.signal("STOP");
        try {
          assertThat(task.write()).startsWith(node.home);
        } finally {
          node.signal("CONT");
        }
        task.awaitWritesUnder(drive.root);
        assertThat(task.finish()).isZero();
      }
      node.awaitEmptyDisks();
      assertThat(node.figures())
          .containsEntry("FlashReservedBytes", 0L)
          .containsEntry("InternalErrors", 0L);
      assertThat(node.log())
          .as("the pause was not blamed on the drive")
          .doesNotContain("does not answer");
    }
  }

  @Test
  void aContainerOutlivesAnUpgradeAndThenARollBack() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 32);
        Cluster cluster = new Cluster(home);
        NodeProcess node = new NodeProcess(cluster.nodeSettings(drive.root.resolve("yarn")))) {
      node.plugin = withAnotherAgent(node.plugin);
      node.start();
      try (RawApp app = new RawApp(cluster)) {
        Puppet task = app.puppet();
        assertThat(task.write()).startsWith(drive.root);
        Path agent = node.localDirs.get(1).resolve("filecache/spillway-agent.jar");
        long oldSize = Files.size(agent);

        node.stop();
        Files.copy(
            Paths.get("target/spillway.jar"), node.plugin, StandardCopyOption.REPLACE_EXISTING);
        node.start();

        assertThat(Files.size(agent)).isNotEqualTo(oldSize);
        task.awaitWritesUnder(drive.root);
        // The classes for a rescue are loaded only now, from the jar that has been replaced.
        assertThat(task.write(40)).isSymbolicLink().startsWith(node.home);

        node.stop();
        Files.delete(node.plugin);
        node.plugin = null;
        node.settings.set(YarnConfiguration.NM_AUX_SERVICES, "mapreduce_shuffle");
        node.settings.unset(YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS);
        node.start();

        assertThat(task.write()).startsWith(node.home);
        assertThat(task.finish()).isZero();
        assertThat(app.run("true")).isZero();
      }
      node.awaitEmptyDisks();
    }
  }

  /** A copy of the plugin in whose agent jar every class lies at another offset. */
  private Path withAnotherAgent(Path plugin) throws IOException {
    Path copy = home.resolve("spillway.jar");
    try (JarFile in = new JarFile(plugin.toFile());
        JarOutputStream out = new JarOutputStream(Files.newOutputStream(copy))) {
      for (JarEntry entry : Collections.list(in.entries())) {
        out.putNextEntry(new JarEntry(entry.getName()));
        if (entry.getName().endsWith("spillway-agent.jar")) {
          // A jar may have anything before its first entry.
          out.write(new byte[10_000]);
        }
        ByteStreams.copy(in.getInputStream(entry), out);
      }
    }
    return copy;
  }
}
