package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.spillway.jobs.RowsJob;
import io.spillway.jobs.SparkBlocksJob;
import io.spillway.jobs.SparkRun;
import io.spillway.jobs.TezJob;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.DriveFault;
import io.spillway.testing.EngineJars;
import io.spillway.testing.FileWatch;
import io.spillway.testing.NodeProcess;
import io.spillway.testing.OnOneCluster;
import io.spillway.testing.Processes;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import io.spillway.testing.TestNode;
import io.spillway.testing.Tls;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each engine's readers, on output that overflowed while another tenant filled the drive. The
 * tenant leaves before the output is read, which makes room for windows.
 */
@Timeout(400)
@Tag("slow")
final class WindowsIT extends OnOneCluster {
  private static final boolean MATRIX = Boolean.getBoolean("spillway.matrix");

  @TempDir Path home;

  enum SparkReader {
    SHUFFLE_SERVICE(true, false),
    HOST_LOCAL(true, true),
    OTHER_EXECUTOR(false, false);

    final boolean service;
    final boolean hostLocal;

    SparkReader(boolean service, boolean hostLocal) {
      this.service = service;
      this.hostLocal = hostLocal;
    }
  }

  static Stream<Arguments> shuffleHandlers() {
    return Stream.of(
            Arguments.of("2.10.2", 8, false),
            Arguments.of("2.10.2", 8, true),
            Arguments.of("3.5.0", 17, false),
            Arguments.of("3.4.2", 17, true),
            Arguments.of("3.3.6", 11, false),
            Arguments.of("3.3.6", 11, true),
            Arguments.of("3.4.2", 17, false),
            Arguments.of("3.5.0", 17, true))
        .limit(MATRIX ? Long.MAX_VALUE : 4);
  }

  @ParameterizedTest(name = "Hadoop {0} on Java {1}, TLS {2}")
  @MethodSource("shuffleHandlers")
  void mapReduceFetchesFromWindows(String hadoop, int java, boolean tls) throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 32);
        Signals signals = new Signals(home);
        NodeProcess node = new NodeProcess(cluster.nodeSettings(drive.root.resolve("yarn")))) {
      node.hadoop = EngineJars.hadoop(hadoop) + "/*";
      node.javaHome = Processes.javaHome(java);
      node.settings.setBoolean(YarnConfiguration.NM_RECOVERY_SUPERVISED, false);
      node.settings.setBoolean("mapreduce.shuffle.ssl.enabled", tls);
      Tls.addKeysTo(node, node.confDir.resolve("keys.jks"));
      node.start();
      drive.fillFor(node);
      signals.on("held", () -> drive.emptyFor(node));

      String classpath = node.confDir + ":" + Processes.jobClasspath();
      try (RowsJob job =
          new RowsJob(
              cluster,
              signals,
              RowsJob.inSmallBlocks(
                  signals,
                  "mapreduce.jvm.add-opens-as-default=false",
                  "mapreduce.shuffle.ssl.enabled=" + tls,
                  "hadoop.ssl.hostname.verifier=ALLOW_ALL",
                  "mapreduce.application.classpath=" + classpath))) {
        assertThat(job.awaitRightRows()).isZero();
      }

      assertServed(node, drive, 500_000);
      node.stop();
      assertThat(drive.windows()).doesNotExist();
    }
  }

  @ParameterizedTest(name = "local fetch {0}")
  @ValueSource(booleans = {true, false})
  void tezFetchesFromWindows(boolean local) throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 128);
        Signals signals = new Signals(home)) {
      ClusterNode node = cluster.start(cluster.nodeSettings(drive.root.resolve("yarn")));
      drive.fillFor(node);
      signals.on("between", () -> drive.emptyFor(node));

      TezJob.run(
          cluster, signals, TezJob.MIDDLES + "=24", "tez.runtime.optimize.local.fetch=" + local);

      assertServed(node, drive, 12_000_000);
    }
  }

  /** The first shuffle meets no fault, and each of the others one while it is being read. */
  @ParameterizedTest
  @EnumSource
  void sparkFetchesFromWindowsAndNoTaskNoticesTheirLoss(SparkReader reader) throws Exception {
    SmallDrive.Filesystem type =
        reader.hostLocal ? SmallDrive.Filesystem.XFS : SmallDrive.Filesystem.EXT4;
    List<DriveFault> faults =
        ImmutableList.of(DriveFault.CRASHES_AND_IS_REPAIRED, DriveFault.IS_WIPED, DriveFault.DIES);
    try (SmallDrive drive = new SmallDrive(home, type);
        Signals signals = new Signals(home)) {
      Configuration settings = cluster.nodeSettings(drive.root.resolve("yarn"));
      int port = SparkRun.addShuffleService(settings);
      settings.setInt(YarnConfiguration.NM_PMEM_MB, 2560);
      ClusterNode node = cluster.start(settings);

      AtomicInteger turn = new AtomicInteger(-1);
      signals.on(
          "before",
          () -> {
            if (turn.incrementAndGet() == 1) {
              // Each executor reads half of the blocks from its own files.
              assertServed(node, drive, SparkBlocksJob.BYTES * 3 / 4);
            }
            node.awaitAttribute("FlashVolumesUsable", 1);
            drive.fillFor(node);
          });
      signals.on("written", () -> drive.emptyFor(node));
      signals.on(
          "reading",
          () -> {
            if (turn.get() > 0) {
              assertThat(FileWatch.filesUnder(drive.windows())).isNotEmpty();
              faults.get(turn.get() - 1).strike(drive);
            }
          });

      List<String> job = SparkRun.settings(false);
      Collections.addAll(
          job,
          "spark.executor.instances=2",
          "spark.executor.memory=600m",
          "spark.scheduler.minRegisteredResourcesRatio=1",
          "spark.scheduler.maxRegisteredResourcesWaitingTime=120s",
          "spark.shuffle.reduceLocality.enabled=false",
          "spark.shuffle.service.port=" + port,
          "spark.shuffle.service.enabled=" + reader.service,
          "spark.shuffle.readHostLocalDisk=" + reader.hostLocal);
      SparkRun run =
          new SparkRun(
              SparkRun.submit(
                  cluster,
                  job,
                  SparkBlocksJob.class,
                  signals.dir.toString(),
                  "" + (faults.size() + 1)));

      assertThat(run.output).doesNotContain("Lost task");
      assertThat(turn).hasValue(faults.size());
      assertThat(node.figures()).containsEntry("HooksFailed", 0L);
    }
  }

  private static void assertServed(TestNode node, SmallDrive drive, long bytes) throws Exception {
    Map<String, Long> jmx = node.figures();
    assertThat(jmx.get("WindowServedBytes")).isGreaterThan(bytes);
    assertThat(jmx)
        .containsEntry("ShuffleServicesUnmatched", 0L)
        .containsEntry("HooksFailed", 0L)
        .containsEntry("InternalErrors", 0L);

    assertThat(drive.windows()).exists();
    Processes.await(
        "the windows to be freed", () -> FileWatch.filesUnder(drive.windows()).isEmpty());
  }
}
