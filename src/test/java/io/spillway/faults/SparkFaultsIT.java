package io.spillway.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Futures;
import io.spillway.jobs.SparkFaultsJob;
import io.spillway.jobs.SparkRun;
import io.spillway.testing.Cluster;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.DriveFault;
import io.spillway.testing.FileWatch;
import io.spillway.testing.Processes;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Spark on YARN, with its default retry settings, under faults of a real drive. Its files are not
 * compressed, so nothing but Spillway's checks would notice a short one.
 */
@Tag("slow")
@Timeout(1500)
final class SparkFaultsIT {
  /** The longest that a fault waits, to strike in the few milliseconds that a merge takes. */
  private static final int MAX_DELAY_MILLIS = 10;

  @TempDir Path home;

  /** Without the shuffle service, executors read each other's files from the disks. */
  static List<Arguments> nodes() {
    List<Arguments> nodes = new ArrayList<>();
    for (boolean service : new boolean[] {false, true}) {
      for (Object type :
          Cells.some(Arrays.asList(SmallDrive.Filesystem.values()), service ? 1 : 0)) {
        nodes.add(Arguments.of(type, service));
      }
    }
    return nodes;
  }

  @ParameterizedTest(name = "{0}, shuffle service {1}")
  @MethodSource("nodes")
  void everyJobEndsWithTheRightRows(SmallDrive.Filesystem type, boolean service) throws Exception {
    List<String> cells = cells(service ? 1 : 0);
    try (SmallDrive drive = new SmallDrive(home, type);
        Cluster cluster = new Cluster(home);
        Signals signals = new Signals(home)) {
      Configuration node = cluster.nodeSettings(drive.root.resolve("yarn"));
      node.setInt(YarnConfiguration.NM_PMEM_MB, 3072);
      List<String> settings = SparkRun.settings(false);
      Collections.addAll(
          settings,
          "spark.executor.instances=2",
          "spark.executor.memory=600m",
          "spark.scheduler.minRegisteredResourcesRatio=1",
          "spark.locality.wait=0",
          "spark.shuffle.spill.numElementsForceSpillThreshold=" + SparkFaultsJob.SPILL_ROWS);
      if (service) {
        Collections.addAll(
            settings,
            "spark.shuffle.service.enabled=true",
            "spark.shuffle.service.port=" + SparkRun.addShuffleService(node),
            "spark.shuffle.service.fetch.rdd.enabled=true",
            "spark.shuffle.readHostLocalDisk=false",
            "spark.network.maxRemoteBlockSizeFetchToMem=100k");
      }
      Striker striker = new Striker(cells, drive, cluster.start(node));
      signals.on("next", striker::next).on("strike", striker::strike).on("soon", striker::soon);
      List<String> arguments = Lists.newArrayList(signals.dir.toString());
      arguments.addAll(cells);

      SparkRun run =
          new SparkRun(
              SparkRun.submit(
                  cluster, settings, SparkFaultsJob.class, arguments.toArray(new String[0])),
              1400);

      assertThat(run.results())
          .hasSameSizeAs(cells)
          .allMatch(result ->
              result.endsWith(" right")
                  // Spark cannot compute such a block again.
                  || result.matches("RESULT LOCAL_CHECKPOINT.* failed .*[Cc]heckpoint block.*"));
      assertThat(striker.struckWithFilesOnFlash).isEqualTo(cells);
      assertThat(striker.node.figures()).containsEntry("HooksFailed", 0L);
    }
  }

  private static List<String> cells(int firstTurn) {
    List<String> cells = new ArrayList<>();
    for (SparkFaultsJob.Use use : SparkFaultsJob.Use.values()) {
      firstTurn++;
      int turn = firstTurn;
      for (SparkFaultsJob.When when : SparkFaultsJob.When.values()) {
        for (DriveFault fault : Cells.some(Cells.FAULTS, turn++)) {
          cells.add(use + "." + when + "." + fault);
        }
      }
    }
    return cells;
  }

  /** Acts on the job's signals, one cell after another. */
  private static final class Striker {
    final ClusterNode node;
    final List<String> struckWithFilesOnFlash = new CopyOnWriteArrayList<>();
    private final Iterator<String> cells;
    private final SmallDrive drive;
    private final Random random = new Random(Cells.SEED);
    private String cell;
    private Future<?> delayed = Futures.immediateVoidFuture();

    Striker(List<String> cells, SmallDrive drive, ClusterNode node) {
      this.cells = cells.iterator();
      this.drive = drive;
      this.node = node;
    }

    /** Each cell starts on an empty drive that is in use. */
    void next() throws Exception {
      delayed.get();
      cell = cells.next();
      drive.replace();
      Processes.await(
          "the drive to be laid out", () -> Files.exists(drive.root.resolve("yarn/nmPrivate")));
      // Time for the next probe.
      Thread.sleep(400);
    }

    void strike() throws Exception {
      noteFiles();
      fault().strike(drive);
    }

    void soon() {
      noteFiles();
      int millis = random.nextInt(MAX_DELAY_MILLIS);
      FutureTask<Void> task =
          new FutureTask<>(() -> {
            Thread.sleep(millis);
            fault().strike(drive);
            return null;
          });
      delayed = task;
      new Thread(task).start();
    }

    private void noteFiles() {
      if (!FileWatch.filesUnder(drive.root.resolve("yarn/usercache")).isEmpty()) {
        struckWithFilesOnFlash.add(cell);
      }
    }

    private DriveFault fault() {
      return DriveFault.valueOf(cell.substring(cell.lastIndexOf('.') + 1));
    }
  }
}
