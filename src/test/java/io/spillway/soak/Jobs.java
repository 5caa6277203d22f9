package io.spillway.soak;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.spillway.jobs.RowsJob;
import io.spillway.jobs.SparkJob;
import io.spillway.jobs.SparkRun;
import io.spillway.jobs.TezJob;
import io.spillway.testing.Cluster;
import io.spillway.testing.Signals;
import java.io.PrintStream;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** Runs jobs of every engine, two at a time, and checks each against its first, undisturbed run. */
final class Jobs {
  private final Cluster cluster;
  private final Faults faults;
  private final PrintStream out;
  private final Map<String, Object> expected = new ConcurrentHashMap<>();
  final Map<String, Integer> finished = new ConcurrentHashMap<>();
  final AtomicLong retriedTasks = new AtomicLong();
  final List<String> problems = new CopyOnWriteArrayList<>();

  Jobs(Cluster cluster, Faults faults, PrintStream out) {
    this.cluster = cluster;
    this.faults = faults;
    this.out = out;
  }

  /** Runs each engine at least once. Spark's client writes shared files, so it runs alone. */
  void runUntil(long deadline) {
    CompletableFuture<Void> mapReduce =
        CompletableFuture.runAsync(
            () -> repeat(deadline, "MapReduce"), task -> new Thread(task).start());
    repeat(deadline, "Spark", "Tez");
    mapReduce.join();
  }

  private void repeat(long deadline, String... engines) {
    do {
      for (String engine : engines) {
        long start = System.nanoTime();
        try (Signals signals = new Signals(cluster.home)) {
          long failedTasks = run(engine, signals);
          retriedTasks.addAndGet(failedTasks);
          finished.merge(engine, 1, Integer::sum);
          out.printf(
              "%tT %s is right; %d tasks were retried%n",
              System.currentTimeMillis(), engine, failedTasks);
          assertThat(failedTasks == 0 || faults.mayHaveCostRetriesSince(start))
              .as("tasks fail only if files are lost")
              .isTrue();
        } catch (Exception | AssertionError e) {
          problems.add(engine + ": " + e);
          out.printf("%tT %s: %s%n", System.currentTimeMillis(), engine, e);
        }
      }
    } while (System.nanoTime() - deadline < 0);
  }

  private long run(String engine, Signals signals) throws Exception {
    switch (engine) {
      case "Spark":
        List<String> settings = SparkRun.settings(true);
        Collections.addAll(settings, "spark.executor.memory=600m", "spark.executor.instances=1");
        SparkRun spark =
            new SparkRun(
                SparkRun.submit(cluster, settings, SparkJob.class, signals.dir.toString(), "false"),
                900);
        assertThat(spark.results())
            .hasSize(5)
            .isEqualTo(expected.computeIfAbsent(engine, first -> spark.results()));
        assertThat(spark.output).doesNotContainPattern("Lost task.*" + Soak.FULL);
        return Splitter.on("Lost task").splitToList(spark.output).size() - 1L;
      case "Tez":
        return TezJob.runWithRetries(cluster, signals);
      default:
        try (RowsJob job = new RowsJob(cluster, signals)) {
          return job.awaitRightRows();
        }
    }
  }
}
