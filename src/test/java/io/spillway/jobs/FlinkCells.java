package io.spillway.jobs;

import io.spillway.testing.Signals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.util.Collector;

/**
 * Runs a Flink job for each cell, and checks its result. Its arguments are the dir for {@link
 * Signals} and the cells. Only a cell with a fault may restart its tasks.
 */
public final class FlinkCells {
  private static final int ROW_BYTES = 1000;
  private static final long ROWS = 150_000;

  private FlinkCells() {}

  public static void main(String[] arguments) throws Exception {
    String signals = arguments[0];
    for (String cell : Arrays.copyOfRange(arguments, 1, arguments.length)) {
      Signals.send(signals, "next." + cell);
      Configuration conf = new Configuration();
      boolean faulty = cell.matches(".*-(DIES|IS_WIPED|CRASHES_AND_IS_REPAIRED)");
      conf.setString("restart-strategy.type", faulty ? "fixed-delay" : "none");
      conf.setString("restart-strategy.fixed-delay.attempts", "30");
      conf.setString("execution.runtime-mode", "BATCH");
      conf.setString(
          "execution.batch-shuffle-mode",
          cell.startsWith("hybrid") ? "ALL_EXCHANGES_HYBRID_FULL" : "ALL_EXCHANGES_BLOCKING");
      String result;
      try {
        result = isRight(cell, conf, signals) ? "right" : "wrong";
      } catch (Exception e) {
        Throwable cause = e;
        while (cause.getCause() != null) {
          cause = cause.getCause();
        }
        result = "failed: " + cause;
      }
      Files.write(
          Paths.get(signals, "results"),
          Arrays.asList(cell + " " + result),
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    }
    Signals.send(signals, "next.end");
  }

  private static boolean isRight(String cell, Configuration conf, String signals) throws Exception {
    if (cell.startsWith("join")) {
      return joins(conf, signals, cell);
    }

    // The planner and RocksDB each unpack a library once, which is not temporary data.
    if (cell.startsWith("warm")) {
      TableEnvironment.create(conf).executeSql("SHOW TABLES");
    }
    if (cell.startsWith("state") || cell.startsWith("warm")) {
      conf.setString("execution.runtime-mode", "STREAMING");
      conf.setString("state.backend.type", "rocksdb");
      conf.setString("state.backend.rocksdb.memory.managed", "false");
      conf.setString("state.backend.rocksdb.writebuffer.size", "8m");
    }
    long rows = cell.startsWith("warm") ? 100 : ROWS;
    long expected = LongStream.range(0, rows).map(key -> digest(key, value(key))).sum();
    sumStored(conf, rows, signals, cell);
    return recorded(signals, cell) == expected;
  }

  /** Each row is shuffled, kept in its key's state until the input ends, and then summed. */
  private static void sumStored(Configuration conf, long rows, String signals, String cell)
      throws Exception {
    StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment(conf);
    flink
        .fromSequence(0, rows - 1)
        .map(
            key -> Tuple2.of(key, value(key)),
            Types.<Tuple2<Long, byte[]>>TUPLE(Types.LONG, Types.PRIMITIVE_ARRAY(Types.BYTE)))
        .keyBy(row -> row.f0, Types.LONG)
        .process(new Keep(signals, cell, rows / 2))
        .keyBy(digest -> 0L, Types.LONG)
        .process(new Sum(signals, cell));
    flink.execute();
  }

  private static boolean joins(Configuration conf, String signals, String cell) throws Exception {
    TableEnvironment tables = TableEnvironment.create(conf);
    tables.createTemporarySystemFunction("strike", new Strike(signals, cell));
    tables.executeSql(
        "CREATE TABLE t (k BIGINT, v STRING) WITH ('connector' = 'datagen', 'fields.k.kind' = 'sequence',"
            + " 'fields.k.start' = '1', 'fields.k.end' = '120000', 'fields.v.length' = '"
            + ROW_BYTES
            + "',"
            + " 'number-of-rows' = '120000', 'rows-per-second' = '1000000')");
    tables.createTemporarySystemFunction("keep", new Recorder(signals, cell));
    tables.executeSql("CREATE TABLE nowhere (n BIGINT) WITH ('connector' = 'blackhole')");
    String query =
        "INSERT INTO nowhere SELECT /*+ SHUFFLE_HASH(a) */ keep(SUM(strike(a.k + b.k) + CHAR_LENGTH(a.v || b.v)))"
            + " FROM t AS a JOIN t AS b ON a.k = b.k";
    tables.executeSql(query).await();
    return recorded(signals, cell) == 120_000L * 120_001 + 120_000L * 2 * ROW_BYTES;
  }

  // Flink cannot collect the rows of a job that restarts without checkpoints.
  private static void record(String signals, String cell, long result) throws IOException {
    Files.write(Paths.get(signals, cell), Arrays.asList("" + result));
  }

  private static long recorded(String signals, String cell) throws IOException {
    return Long.parseLong(Files.readAllLines(Paths.get(signals, cell)).get(0));
  }

  private static byte[] value(long key) {
    byte[] value = new byte[ROW_BYTES];
    new Random(key).nextBytes(value);
    return value;
  }

  private static long digest(long key, byte[] value) {
    return key * Arrays.hashCode(value);
  }

  /** Records the result of a query. */
  public static final class Recorder extends ScalarFunction {
    private static final long serialVersionUID = 1;

    private final String signals;
    private final String cell;

    public Recorder(String signals, String cell) {
      this.signals = signals;
      this.cell = cell;
    }

    public Long eval(Long value) throws IOException {
      record(signals, cell, value);
      return value;
    }
  }

  /** Signals once, when the join has begun to give rows. */
  public static final class Strike extends ScalarFunction {
    private static final long serialVersionUID = 1;

    private final String signals;
    private final String cell;
    private boolean sent;

    public Strike(String signals, String cell) {
      this.signals = signals;
      this.cell = cell;
    }

    public Long eval(Long value) {
      if (!sent) {
        sent = true;
        Signals.send(signals, "strike." + cell);
      }
      return value;
    }
  }

  private static final class Keep extends KeyedProcessFunction<Long, Tuple2<Long, byte[]>, Long> {
    private static final long serialVersionUID = 1;
    private static final ValueStateDescriptor<byte[]> VALUE =
        new ValueStateDescriptor<>("value", byte[].class);

    private final String signals;
    private final String cell;
    private final long middleKey;

    Keep(String signals, String cell, long middleKey) {
      this.signals = signals;
      this.cell = cell;
      this.middleKey = middleKey;
    }

    @Override
    public void processElement(
        Tuple2<Long, byte[]> row,
        KeyedProcessFunction<Long, Tuple2<Long, byte[]>, Long>.Context context,
        Collector<Long> out)
        throws IOException {
      getRuntimeContext().getState(VALUE).update(row.f1);
      context.timerService().registerEventTimeTimer(Long.MAX_VALUE - 1);
    }

    @Override
    public void onTimer(
        long time,
        KeyedProcessFunction<Long, Tuple2<Long, byte[]>, Long>.OnTimerContext context,
        Collector<Long> out)
        throws IOException {
      if (context.getCurrentKey() == middleKey) {
        Signals.send(signals, "strike." + cell);
      }
      out.collect(digest(context.getCurrentKey(), getRuntimeContext().getState(VALUE).value()));
    }
  }

  private static final class Sum extends KeyedProcessFunction<Long, Long, Long> {
    private static final long serialVersionUID = 1;

    private final String signals;
    private final String cell;
    private long sum;

    Sum(String signals, String cell) {
      this.signals = signals;
      this.cell = cell;
    }

    @Override
    public void processElement(
        Long digest, KeyedProcessFunction<Long, Long, Long>.Context context, Collector<Long> out) {
      sum += digest;
      context.timerService().registerEventTimeTimer(Long.MAX_VALUE - 1);
    }

    @Override
    public void onTimer(
        long time,
        KeyedProcessFunction<Long, Long, Long>.OnTimerContext context,
        Collector<Long> out)
        throws IOException {
      record(signals, cell, sum);
    }
  }
}
