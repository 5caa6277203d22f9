package io.spillway.jobs;

import static java.util.stream.Collectors.toList;

import io.spillway.testing.Signals;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/**
 * Shuffles random rows, and fails unless they all come through. Arguments: the dir for {@link
 * Signals}, megabytes, maps and reducers. It signals "start" before the shuffle. With a fifth
 * argument it writes the shuffle, signals "idle", and never reads most of it.
 */
public final class SparkShuffle {
  private static final int VALUE_BYTES = 1000;

  private SparkShuffle() {}

  public static void main(String[] arguments) {
    long rows = (Long.parseLong(arguments[1]) << 20) / VALUE_BYTES;
    int maps = Integer.parseInt(arguments[2]);
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("shuffle"))) {
      JavaPairRDD<Long, byte[]> input =
          spark
              .parallelize(LongStream.range(0, maps).boxed().collect(toList()), maps)
              .flatMapToPair(map ->
                  LongStream.range(rows * map / maps, rows * (map + 1) / maps)
                      .mapToObj(SparkShuffle::row)
                      .iterator());
      long before = digest(input);
      Signals.send(arguments[0], "start");
      JavaPairRDD<Long, byte[]> shuffled =
          input.partitionBy(new HashPartitioner(Integer.parseInt(arguments[3])));
      if (arguments.length > 4) {
        shuffled.first();
        Signals.send(arguments[0], "idle");
      } else if (digest(shuffled) != before) {
        throw new IllegalStateException("the shuffle changed the rows");
      }
    }
  }

  private static Tuple2<Long, byte[]> row(long key) {
    ByteBuffer value = ByteBuffer.allocate(VALUE_BYTES);
    new SplittableRandom(key).longs(VALUE_BYTES / Long.BYTES).forEach(value::putLong);
    return new Tuple2<>(key, value.array());
  }

  private static long digest(JavaPairRDD<Long, byte[]> rows) {
    return rows.map(row -> (row._1() + 1) * Arrays.hashCode(row._2())).fold(0L, Long::sum);
  }
}
