package io.spillway.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.jobs.SparkRun;
import io.spillway.jobs.SparkShuffle;
import io.spillway.testing.Cluster;
import io.spillway.testing.Signals;
import io.spillway.testing.Undo;
import java.io.File;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * A Spark application that fills flash with shuffle output, and then sits idle until it is undone.
 */
final class Neighbour {
  /** For its executor and its application master. */
  static final int MEMORY_MB = 2048;

  private static final int IDLE_SECONDS = 30;
  private static final int MAP_MB = 32;

  private Neighbour() {}

  /** Returns once it has been idle for half a minute. */
  static void start(Cluster cluster, long megabytes, Undo undo) throws Exception {
    CountDownLatch released = new CountDownLatch(1);
    CountDownLatch idle = new CountDownLatch(1);
    Signals signals =
        undo.closing(
            new Signals(cluster.home)
                .on(
                    "idle",
                    () -> {
                      idle.countDown();
                      released.await();
                    }));
    List<String> settings =
        Workload.sparkSettings(
            "spark.executor.instances=1", "spark.executor.cores=4", "spark.executor.memory=1g");
    Process client =
        SparkRun.submit(
                cluster,
                settings,
                SparkShuffle.class,
                signals.dir.toString(),
                "" + megabytes,
                "" + (1 + megabytes / MAP_MB),
                "256",
                "idle")
            .redirectErrorStream(true)
            .redirectOutput(new File("target/bench-neighbour.log"))
            .start();
    undo.add(() -> {
      released.countDown();
      client.waitFor(IDLE_SECONDS, SECONDS);
      client.destroyForcibly();
    });
    while (!idle.await(1, SECONDS)) {
      checkState(client.isAlive(), "The neighbour failed: see target/bench-neighbour.log");
    }
    SECONDS.sleep(IDLE_SECONDS);
  }
}
