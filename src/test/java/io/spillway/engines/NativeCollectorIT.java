package io.spillway.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.ObjectArrays;
import io.spillway.jobs.Moment;
import io.spillway.jobs.RowsJob;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.DriveFault;
import io.spillway.testing.EngineJars;
import io.spillway.testing.FileWatch;
import io.spillway.testing.Flash;
import io.spillway.testing.OnOneCluster;
import io.spillway.testing.Processes;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** It takes Hadoop's libnativetask, in the lib/native of SPILLWAY_TEST_HADOOP_HOME. */
@Tag("slow")
@Timeout(300)
final class NativeCollectorIT extends OnOneCluster {
  private static final Path LIBRARIES =
      Paths.get(System.getenv("SPILLWAY_TEST_HADOOP_HOME") + "/lib/native");

  @TempDir Path home;

  @ParameterizedTest
  @EnumSource(names = {"ROOMY", "FILLING"})
  void itsFilesGetFlashOnlyIfTheyCannotOutgrowIt(Flash flash) throws Exception {
    assumeTrue(Files.exists(LIBRARIES.resolve("libnativetask.so")), "there is no libnativetask");
    try (SmallDrive drive = new SmallDrive(home, flash.megabytes);
        Signals signals = new Signals(home)) {
      ClusterNode node = cluster.start(cluster.nodeSettings(drive.root.resolve("yarn")));
      try (FileWatch onFlash = new FileWatch(drive.root);
          FileWatch onHdds = new FileWatch(node.home);
          RowsJob job = submit(signals)) {
        assertThat(job.awaitRightRows()).isZero();

        String files = "/output/(spill\\d+|.*/file)\\.out$";
        assertThat(onFlash.bytesOf("/output/spill\\d+\\.out$")).isPositive();
        assertThat(onHdds.bytesOf(files) == 0).isEqualTo(flash == Flash.ROOMY);
        Map<String, Long> jmx = node.figures();
        assertThat(jmx.get("FlashOutputBytes") + jmx.get("SpilledOutputBytes"))
            .isCloseTo(
                onFlash.bytesOf("/file\\.out$") + onHdds.bytesOf("/file\\.out$"),
                withinPercentage(5));
        assertThat(jmx).containsEntry("HooksFailed", 0L).containsEntry("UnplacedBytes", 0L);
      }
      node.awaitEmptyDisks();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DIES", "IS_WIPED", "CRASHES_AND_IS_REPAIRED"})
  void aLostDriveCostsRetriesAndNoRows(DriveFault fault) throws Exception {
    assumeTrue(Files.exists(LIBRARIES.resolve("libnativetask.so")), "there is no libnativetask");
    try (SmallDrive drive = new SmallDrive(home, 256);
        Signals signals = new Signals(home)) {
      signals.on(
          "held",
          () -> {
            assertThat(FileWatch.filesUnder(drive.root).keySet())
                .anyMatch(file -> file.toString().contains("/spill1.out"));
            fault.strike(drive);
          });
      cluster.start(cluster.nodeSettings(drive.root.resolve("yarn")));
      try (RowsJob job =
          submit(
              signals, Moment.HELD + "=" + Moment.SPILLS_WRITTEN, Moment.DIR + "=" + signals.dir)) {
        assertThat(job.awaitRightRows()).isPositive();
      }
    }
  }

  private static RowsJob submit(Signals signals, String... more) throws Exception {
    String[] settings = {
      "mapreduce.job.map.output.collector.class=org.apache.hadoop.mapred.nativetask.NativeMapOutputCollectorDelegator",
      "mapreduce.application.classpath="
          + Processes.jobClasspath()
          + ":"
          + EngineJars.nativeCollector()
          + "/*",
      "mapreduce.map.java.opts="
          + cluster.conf.get("mapreduce.map.java.opts")
          + " -Djava.library.path="
          + LIBRARIES
    };
    return new RowsJob(cluster, signals, ObjectArrays.concat(settings, more, String.class));
  }
}
