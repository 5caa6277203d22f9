package io.spillway.engines;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.spillway.jobs.SparkRun;
import io.spillway.testing.EngineJars;
import io.spillway.testing.OnOneCluster;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * PyPI's PySpark on YARN, started with its own spark-submit and with its default retry settings.
 */
@Tag("slow")
@Timeout(1200)
final class PySparkIT extends OnOneCluster {

  @TempDir Path home;

  @Test
  void pythonsSpillsItsQueueAndRocksDbGetFlashAndSurviveItsLimits() throws Exception {
    try (Trial trial = new Trial(cluster, home, true, "sort", "queue", "state")) {
      run(trial, "spark.memory.fraction=0.1");

      assertThat(trial.figure("sort-ROOMY", "FlashNativeBytes")).isGreaterThan(50_000_000);
      assertThat(trial.figure("queue-ROOMY", "FlashSpillBytes")).isGreaterThan(20_000_000);
      assertThat(trial.figure("state-ROOMY", "FlashNativeBytes")).isGreaterThan(20_000_000);
      assertThat(trial.figure("state-QUARTER", "FlashNativeBytes")).isLessThan(2_000_000);
    }
  }

  @Test
  void pushedBlocksAreMergedOnFlash() throws Exception {
    try (Trial trial = new Trial(cluster, home, true, "push")) {
      run(trial, SparkRun.addPushBasedShuffle(trial.settings, EngineJars.spark3()));

      assertThat(trial.figure("push-ROOMY", "FlashSequentialBytes")).isGreaterThan(50_000_000);
      assertThat(trial.figure("push-ROOMY", "FlashOutputBytes")).isGreaterThan(50_000_000);
      assertThat(trial.figure("push-ROOMY", "FlashSpillBytes")).isZero();
    }
  }

  @Test
  void aNodeWithoutFlashCountsItAll() throws Exception {
    try (Trial trial = new Trial(cluster, home, false, "sort", "state", "push", "foreign")) {
      run(trial, SparkRun.addPushBasedShuffle(trial.settings, EngineJars.spark3()));

      assertThat(trial.figure("foreign-OBSERVED", "ObservedUnknownBytes"))
          .isGreaterThan(30_000_000);
    }
  }

  private static void run(Trial trial, String... more) throws Exception {
    trial.startNode();
    List<String> settings =
        Lists.newArrayList(
            "spark.executor.instances=1",
            "spark.executor.cores=2",
            "spark.executor.memory=600m",
            "spark.sql.streaming.checkpointLocation=/checkpoints",
            "spark.python.worker.memory=16m");
    Collections.addAll(settings, more);

    SparkRun run =
        new SparkRun(SparkRun.submitPython(cluster, settings, "cells.py", trial.arguments()), 1100);

    trial.verify();
    assertThat(run.output.replaceFirst("(?s)STARTING \\w+-(DIES|IS_WIPED|CRASHES).*", ""))
        .doesNotContain("Lost task");
  }
}
