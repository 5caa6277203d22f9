package io.spillway.jobs;

import static java.util.stream.Collectors.toList;

import io.spillway.testing.Signals;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.util.LongAccumulator;
import scala.Tuple2;

/**
 * Sends rows through each of Spark's writers and prints a digest of what comes back. Arguments: the
 * dir for {@link Signals}, and whether to read each shuffle again once the executors have left.
 */
public final class SparkJob {
  /** With more rows than this a sorter spills. */
  public static final int SPILL_ROWS = 25_000;

  private static final int ROWS = 60_000;

  private SparkJob() {}

  public static void main(String[] arguments) throws Exception {
    String signals = arguments[0];
    SparkConf conf = new SparkConf().setAppName("writers");
    try (JavaSparkContext spark = new JavaSparkContext(conf)) {
      LongAccumulator maps = spark.sc().longAccumulator();
      Map<String, JavaPairRDD<Long, String>> stages = new LinkedHashMap<>();
      stages.put(
          "bypass",
          rows(spark, maps, ROWS, signals, "bypass").partitionBy(new HashPartitioner(40)));
      stages.put(
          "unsafe",
          rows(spark, maps, ROWS, signals, "unsafe").partitionBy(new HashPartitioner(201)));
      stages.put(
          "unsafe-one-spill",
          rows(spark, maps, SPILL_ROWS - 1000, signals, "one")
              .partitionBy(new HashPartitioner(201)));
      stages.put("sort", rows(spark, maps, ROWS, signals, "sort").reduceByKey(String::concat, 2));
      stages.put(
          "cache", rows(spark, maps, ROWS, signals, "cache").persist(StorageLevel.DISK_ONLY()));
      stages.forEach((name, stage) -> {
        System.out.println("RESULT " + name + " " + digest(stage));
        Signals.send(signals, "read." + name);
      });

      if (digest(stages.get("cache")) != Rows.digestOfRange(0, 2L * ROWS)) {
        throw new IllegalStateException("the cached blocks have changed");
      }
      stages.remove("cache").unpersist(true);
      if (Boolean.parseBoolean(arguments[1])) {
        readAgainWithoutExecutors(spark, stages.values(), maps);
      }
      Signals.send(signals, "holding");
      for (int shuffle = 0; shuffle < stages.size(); shuffle++) {
        spark.sc().cleaner().get().doCleanupShuffle(shuffle, true);
      }
      Signals.send(signals, "removed");
    }
  }

  private static void readAgainWithoutExecutors(
      JavaSparkContext spark, Collection<JavaPairRDD<Long, String>> stages, LongAccumulator maps)
      throws InterruptedException {
    List<Long> first = stages.stream().map(SparkJob::digest).collect(toList());
    long mapsRun = maps.value();
    awaitNoExecutors(spark);
    if (!first.equals(stages.stream().map(SparkJob::digest).collect(toList()))
        || maps.value() != mapsRun) {
      throw new IllegalStateException("the shuffle service lost or changed an output");
    }
    awaitNoExecutors(spark);
  }

  private static void awaitNoExecutors(JavaSparkContext spark) throws InterruptedException {
    while (spark.sc().getExecutorMemoryStatus().size() > 1) {
      Thread.sleep(100);
    }
  }

  private static long digest(JavaPairRDD<Long, String> stage) {
    return stage.coalesce(2).map(row -> Rows.digest(row._1(), row._2())).fold(0L, Long::sum);
  }

  private static JavaPairRDD<Long, String> rows(
      JavaSparkContext spark, LongAccumulator maps, int count, String signals, String name) {
    return spark
        .parallelize(Arrays.asList(0L, 1L), 2)
        .flatMapToPair(task -> {
          maps.add(1);
          Iterator<Long> keys = LongStream.range(task * count, (task + 1) * count).iterator();
          return new Iterator<Tuple2<Long, String>>() {
            @Override
            public boolean hasNext() {
              return keys.hasNext();
            }

            @Override
            public Tuple2<Long, String> next() {
              long key = keys.next();
              if (key == count * 3L / 2) {
                Signals.send(signals, "writing." + name);
              }
              return new Tuple2<>(key, Rows.value(key));
            }
          };
        });
  }
}
