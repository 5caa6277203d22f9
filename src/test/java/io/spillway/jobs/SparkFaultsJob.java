package io.spillway.jobs;

import static java.util.stream.Collectors.toList;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.spillway.testing.Signals;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/**
 * Runs one small Spark job for each cell of the fault matrix, and prints whether its rows were
 * right. Arguments: the dir for {@link Signals}, then cells as "use.moment.anything".
 */
public final class SparkFaultsJob {
  /** With more rows than this a sorter spills. */
  public static final int SPILL_ROWS = 4000;

  private static final int ROWS = 15_000;

  /** The ways in which Spark uses a file. */
  public enum Use {
    PARTITION_FILES,
    UNSAFE_SPILLS,
    SORT_SPILLS,
    AGGREGATION_SPILLS,
    OUTPUT,
    CACHE,
    LOCAL_CHECKPOINT
  }

  /** When in the file's life the fault strikes. */
  public enum When {
    WRITING,
    WRITTEN,
    READING
  }

  /** Sends the cell's signals, from the driver or from a task. */
  private static final class Cell implements Serializable {
    private static final long serialVersionUID = 1;

    final String dir;
    final String name;
    final Use use;
    final When when;

    Cell(String dir, String name) {
      this.dir = dir;
      this.name = name;
      String[] parts = name.split("\\.", -1);
      use = Use.valueOf(parts[0]);
      when = When.valueOf(parts[1]);
    }

    void reached(When moment) {
      if (moment == when) {
        Signals.send(dir, "strike." + name);
      }
    }

    /** For a moment at which none of the job's own code runs, and which follows this one. */
    void nearing(When moment) {
      if (moment == when) {
        Signals.send(dir, "soon." + name);
      }
    }
  }

  private SparkFaultsJob() {}

  public static void main(String[] arguments) {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("faults"))) {
      for (String name : Arrays.asList(arguments).subList(1, arguments.length)) {
        Signals.send(arguments[0], "next." + name);
        Cell cell = new Cell(arguments[0], name);
        int tasks = cell.use == Use.CACHE ? 6 : 2;
        String result;
        try {
          result =
              run(spark, cell, tasks) == Rows.digestOfRange(0, (long) tasks * ROWS)
                  ? "right"
                  : "WRONG";
        } catch (Exception e) {
          result = "failed " + Splitter.on('\n').splitToList(e.toString()).get(0);
        }
        System.out.println("RESULT " + name + " " + result);
      }
    }
  }

  private static long run(JavaSparkContext spark, Cell cell, int tasks) {
    JavaPairRDD<Long, String> rows = rows(spark, cell, tasks);
    switch (cell.use) {
      case PARTITION_FILES:
        return digest(rows.partitionBy(new HashPartitioner(4)), null);
      case UNSAFE_SPILLS:
        return digest(rows.partitionBy(new HashPartitioner(201)), null);
      case SORT_SPILLS:
        return digest(combined(rows, cell, true), null);
      case AGGREGATION_SPILLS:
        return digest(combined(rows, cell, false), cell);
      case OUTPUT:
        return digestTwice(rows.partitionBy(new HashPartitioner(2)), cell);
      default:
        rows.persist(StorageLevel.DISK_ONLY());
        if (cell.use == Use.LOCAL_CHECKPOINT) {
          rows.rdd().localCheckpoint();
        }
        try {
          return digestTwice(rows, cell);
        } finally {
          rows.unpersist(true);
        }
    }
  }

  /** Each row comes twice, far apart, so that the two meet only when the spills are merged. */
  private static JavaPairRDD<Long, String> combined(
      JavaPairRDD<Long, String> rows, Cell cell, boolean inMap) {
    int[] created = {0};
    JavaPairRDD<Long, String> twice =
        rows.mapPartitionsToPair(part -> {
          List<Tuple2<Long, String>> once = new ArrayList<>();
          part.forEachRemaining(once::add);
          return Iterables.concat(Collections.nCopies(2, once)).iterator();
        });
    return twice.combineByKey(
        value -> {
          if (++created[0] == ROWS || created[0] == 2 * ROWS - 1) {
            cell.reached(created[0] == ROWS ? When.WRITING : When.WRITTEN);
          }
          return value;
        },
        (first, second) -> first,
        (first, second) -> {
          if (inMap) {
            cell.reached(When.READING);
          }
          return first;
        },
        new HashPartitioner(2),
        inMap,
        null);
  }

  private static long digestTwice(JavaPairRDD<Long, String> rows, Cell cell) {
    rows.count();
    cell.reached(When.WRITTEN);
    return digest(rows, cell);
  }

  /** One task reads all of it, so that it meets every lost file with only its own retries. */
  private static long digest(JavaPairRDD<Long, String> rows, Cell reading) {
    int[] read = {0};
    return rows.coalesce(1)
        .map(row -> {
          if (reading != null && ++read[0] == ROWS / 4) {
            reading.reached(When.READING);
          }
          return Rows.digest(row._1(), row._2());
        })
        .fold(0L, Long::sum);
  }

  private static JavaPairRDD<Long, String> rows(JavaSparkContext spark, Cell cell, int tasks) {
    return spark
        .parallelize(LongStream.range(0, tasks).boxed().collect(toList()), tasks)
        .flatMapToPair(task ->
            new Iterator<Tuple2<Long, String>>() {
              private long made;

              @Override
              public boolean hasNext() {
                signalAt(made, cell);
                return made < ROWS;
              }

              @Override
              public Tuple2<Long, String> next() {
                long key = task * ROWS + made++;
                return new Tuple2<>(key, Rows.value(key));
              }
            });
  }

  private static void signalAt(long made, Cell cell) {
    boolean ownFiles = cell.use == Use.PARTITION_FILES || cell.use == Use.UNSAFE_SPILLS;
    boolean stored = cell.use == Use.CACHE || cell.use == Use.LOCAL_CHECKPOINT;
    if (made == ROWS / 2 && (ownFiles || stored)) {
      cell.reached(When.WRITING);
    } else if (made == ROWS && ownFiles) {
      cell.reached(When.WRITTEN);
      cell.nearing(When.READING);
    } else if (made == ROWS && cell.use == Use.OUTPUT) {
      cell.nearing(When.WRITING);
    }
  }
}
