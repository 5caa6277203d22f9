package io.spillway.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Lists;
import io.spillway.jobs.FlinkCells;
import io.spillway.jobs.FlinkRun;
import io.spillway.testing.EngineJars;
import io.spillway.testing.OnOneCluster;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** PyPI's jars of Flink on YARN, in application mode, with two TaskManagers. */
@Tag("slow")
@Timeout(1200)
final class FlinkIT extends OnOneCluster {

  @TempDir Path home;

  @Test
  void spillsShufflesAndRocksDbGetFlashAndSurviveItsLimits() throws Exception {
    try (Trial trial = new Trial(cluster, home, true, "sort", "hybrid", "join", "state")) {
      // A TaskManager prepares for hybrid shuffle only if the cluster's settings name it.
      run(trial, "execution.batch-shuffle-mode=ALL_EXCHANGES_HYBRID_FULL");

      assertThat(trial.figure("sort-ROOMY", "FlashSpillBytes")).isGreaterThan(50_000_000);
      assertThat(trial.figure("sort-ROOMY", "FlashSequentialBytes")).isGreaterThan(50_000_000);
      assertThat(trial.figure("hybrid-ROOMY", "FlashSequentialBytes")).isGreaterThan(50_000_000);
      assertThat(trial.figure("join-ROOMY", "FlashSpillBytes")).isGreaterThan(10_000_000);
      assertThat(trial.figure("state-ROOMY", "FlashNativeBytes")).isGreaterThan(50_000_000);
    }
  }

  @Test
  void soDoesTheHashShuffleOfFlink1() throws Exception {
    assumeTrue(EngineJars.FLINK.startsWith("1."), "Flink 2 has no hash shuffle");
    try (Trial trial = new Trial(cluster, home, true, "sort")) {
      run(trial, "taskmanager.network.sort-shuffle.min-parallelism=100");

      assertThat(trial.figure("sort-ROOMY", "FlashSequentialBytes")).isGreaterThan(50_000_000);
      assertThat(trial.figure("sort-ROOMY", "FlashIndexBytes")).isZero();
    }
  }

  @Test
  void aNodeWithoutFlashCountsItAll() throws Exception {
    try (Trial trial = new Trial(cluster, home, false, "sort", "state")) {
      run(trial);
    }
  }

  private static void run(Trial trial, String... more) throws Exception {
    trial.startNode();
    List<String> settings = Lists.newArrayList("taskmanager.memory.managed.size=48m");
    Collections.addAll(settings, more);

    boolean succeeded = FlinkRun.succeeds(cluster, settings, FlinkCells.class, trial.arguments());

    trial.verify();
    assertThat(succeeded).isTrue();
  }
}
