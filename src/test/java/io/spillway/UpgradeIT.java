package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jobs.SparkJob;
import io.spillway.jobs.SparkRun;
import io.spillway.testing.Cluster;
import io.spillway.testing.EngineJars;
import io.spillway.testing.FileWatch;
import io.spillway.testing.NodeProcess;
import io.spillway.testing.Processes;
import io.spillway.testing.Puppet;
import io.spillway.testing.RawApp;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A node that is upgraded from the last release while jobs are running on it. */
@Tag("slow")
@Timeout(600)
final class UpgradeIT {
  private static final String RELEASE = "08a3a06";

  @TempDir Path home;

  @Test
  void aSparkJobEndsRightWithNoRetryAndOldOutputIsStillFound() throws Exception {
    List<String> stock = SparkRun.stockResults(Files.createDirectory(home.resolve("stock")));
    try (SmallDrive drive = new SmallDrive(home, 256);
        Cluster cluster = new Cluster(home);
        Signals signals = new Signals(home);
        NodeProcess node = new NodeProcess(cluster.nodeSettings(drive.root.resolve("yarn")))) {
      int port = SparkRun.addShuffleService(node.settings);
      node.settings.setInt(YarnConfiguration.NM_PMEM_MB, 4096);
      Path current = node.plugin;
      node.plugin = EngineJars.release(RELEASE);
      node.start();
      RawApp app = new RawApp(cluster);
      Path oldOutput = new Puppet(app, home, Processes.hadoopClasspath()).start().write(1);
      assertThat(oldOutput).startsWithRaw(drive.root);
      signals.on(
          "writing",
          () -> {
            // In the middle of the second of the job's shuffles.
            if (!node.plugin.equals(current) && holds(drive, "/spillway-v1/.*\\.data")) {
              node.stop();
              node.plugin = current;
              node.start();
            }
          });
      signals.on(
          "removed",
          () -> Processes.await("the sweeper", () -> !holds(drive, "/spillway-v.*\\.data")));

      SparkRun run =
          new SparkRun(
              SparkRun.submit(
                  cluster,
                  SparkRun.withDepartingExecutors(port, SparkRun.settings(false)),
                  SparkJob.class,
                  signals.dir.toString(),
                  "true"));

      assertThat(node.plugin).isEqualTo(current);
      assertThat(run.results()).isEqualTo(stock);
      assertThat(run.output).doesNotContain("Lost task");
      // As Tez's local fetch does.
      Puppet reader = app.puppet();
      assertThat(reader.order("find " + oldOutput.getFileName())).isEqualTo(oldOutput.toString());
      assertThat(node.figures())
          .containsEntry("HooksFailed", 0L)
          .containsEntry("InternalErrors", 0L)
          .containsEntry("SpilledBytes", 0L);
      app.close();
      node.awaitEmptyDisks();
    }
  }

  private static boolean holds(SmallDrive drive, String regex) {
    return FileWatch.filesUnder(drive.root).keySet().stream()
        .map(Path::toString)
        .anyMatch(Pattern.compile(regex).asPredicate());
  }
}
