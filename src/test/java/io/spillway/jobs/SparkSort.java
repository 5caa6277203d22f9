package io.spillway.jobs;

import java.nio.ByteBuffer;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** Sorts TeraGen's rows by their first 8 bytes, in 256 partitions. Arguments: input, output. */
public final class SparkSort {
  private SparkSort() {}

  public static void main(String[] arguments) {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("sort"))) {
      spark
          .binaryRecords(arguments[0], 100)
          .mapToPair(row -> new Tuple2<>(ByteBuffer.wrap(row).getLong(), row))
          .sortByKey(true, 256)
          .mapToPair(row -> new Tuple2<>(new BytesWritable(row._2()), new BytesWritable()))
          .saveAsNewAPIHadoopFile(
              arguments[1],
              BytesWritable.class,
              BytesWritable.class,
              SequenceFileOutputFormat.class);
    }
  }
}
