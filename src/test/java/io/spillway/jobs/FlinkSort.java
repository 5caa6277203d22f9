package io.spillway.jobs;

import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Sorts generated rows of 100 bytes by key in batch mode, and counts them. It takes their number.
 */
public final class FlinkSort {
  private FlinkSort() {}

  public static void main(String[] arguments) throws Exception {
    long rows = Long.parseLong(arguments[0]);
    StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
    flink.setRuntimeMode(RuntimeExecutionMode.BATCH);
    long counted =
        flink
            .fromSequence(1, rows)
            .map(
                FlinkSort::row,
                Types.<Tuple2<Long, byte[]>>TUPLE(Types.LONG, Types.PRIMITIVE_ARRAY(Types.BYTE)))
            // In batch mode Flink sorts each task's rows by key.
            .keyBy(row -> row.f0, Types.LONG)
            .reduce((first, second) -> first)
            .filter(row -> row.f0 % 1000 == 0)
            .executeAndCollect((int) (rows / 1000 + 1))
            .size();
    if (counted != rows / 1000) {
      throw new IllegalStateException(counted + " rows of every thousand came through");
    }
  }

  private static Tuple2<Long, byte[]> row(long key) {
    byte[] value = new byte[92];
    ThreadLocalRandom.current().nextBytes(value);
    return Tuple2.of(key, value);
  }
}
