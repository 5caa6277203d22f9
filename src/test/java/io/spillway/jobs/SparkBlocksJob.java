package io.spillway.jobs;

import static java.util.stream.Collectors.toList;

import io.spillway.testing.Signals;
import java.util.Collections;
import java.util.stream.LongStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/**
 * Shuffles rows in small blocks, and fails unless they all come through. Arguments: the dir for
 * {@link Signals}, and how many shuffles to make. Each signals "before", "written" and "reading".
 */
public final class SparkBlocksJob {
  /** About what one shuffle weighs. */
  public static final long BYTES = 9_000_000;

  private static final int MAPS = 4;
  private static final int ROWS_PER_MAP = 20_000;
  private static final int REDUCERS = 48;

  private SparkBlocksJob() {}

  public static void main(String[] arguments) {
    String signals = arguments[0];
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("blocks"))) {
      for (int turn = 0; turn < Integer.parseInt(arguments[1]); turn++) {
        String suffix = "." + turn;
        Signals.send(signals, "before" + suffix);
        JavaPairRDD<Long, String> shuffled = rows(spark).partitionBy(new HashPartitioner(REDUCERS));
        // Runs the maps alone.
        shuffled.mapPartitions(rows -> Collections.singleton(1).iterator()).first();
        Signals.send(signals, "written" + suffix);

        long digest =
            shuffled
                .map(row -> {
                  if (row._1() == REDUCERS / 2) {
                    Signals.send(signals, "reading" + suffix);
                  }
                  return Rows.digest(row._1(), row._2());
                })
                .fold(0L, Long::sum);
        if (digest != Rows.digestOfRange(0, (long) MAPS * ROWS_PER_MAP)) {
          throw new IllegalStateException("the shuffle changed the rows");
        }
      }
    }
  }

  private static JavaPairRDD<Long, String> rows(JavaSparkContext spark) {
    return spark
        .parallelize(LongStream.range(0, MAPS).boxed().collect(toList()), MAPS)
        .flatMapToPair(map ->
            LongStream.range(map * ROWS_PER_MAP, (map + 1) * ROWS_PER_MAP)
                .mapToObj(key -> new Tuple2<>(key, Rows.value(key)))
                .iterator());
  }
}
