package io.spillway.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.spillway.testing.Cluster;
import io.spillway.testing.Signals;
import java.io.IOException;
import java.io.OutputStream;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;

/**
 * A small MapReduce job that any Hadoop from 2.10 can run: two maps that spill, and a reducer that
 * fetches to disk. The second map signals "writing" half way through.
 */
public final class RowsJob implements AutoCloseable {
  /** About what its map output weighs. */
  public static final long BYTES = 11_000_000;

  private static final int ROWS = 50_000;
  private static final String SIGNALS = "rows.signals";

  /** Settings for how many maps there are, and how many rows each makes. */
  public static final String MAPS = "rows.maps";

  public static final String ROWS_PER_MAP = "rows.per-map";

  private static final String GROUP = "rows";

  private final Job job;

  /** Submits it, with these settings on top of the cluster's. */
  public RowsJob(Cluster cluster, Signals signals, String... settings) throws Exception {
    Configuration conf = new Configuration(cluster.conf);
    Cluster.set(
        conf,
        SIGNALS + "=" + signals.dir,
        "mapreduce.task.io.sort.mb=2",
        "mapreduce.reduce.shuffle.memory.limit.percent=0.01");
    Cluster.set(conf, settings);
    org.apache.hadoop.fs.Path input =
        new org.apache.hadoop.fs.Path("/tmp/rows-" + UUID.randomUUID());
    try (OutputStream out = FileSystem.get(conf).create(input)) {
      for (int map = 0; map < conf.getInt(MAPS, 2); map++) {
        out.write((map + "\n").getBytes(UTF_8));
      }
    }
    job = Job.getInstance(conf, "rows");
    job.setInputFormatClass(NLineInputFormat.class);
    NLineInputFormat.addInputPath(job, input);
    job.setMapperClass(Source.class);
    job.setReducerClass(Sink.class);
    job.setMapOutputKeyClass(LongWritable.class);
    job.setMapOutputValueClass(Text.class);
    job.setOutputFormatClass(NullOutputFormat.class);
    job.submit();
  }

  /** Settings for seven small reducers, of which the first signals "held" once it has fetched. */
  public static String[] inSmallBlocks(Signals signals, String... more) {
    String[] settings = {
      Moment.HELD + "=" + Moment.INPUT_FETCHED,
      Moment.DIR + "=" + signals.dir,
      ROWS_PER_MAP + "=10000",
      "mapreduce.job.reduces=7"
    };
    return ObjectArrays.concat(settings, more, String.class);
  }

  /** Waits for it, checks that exactly its rows came through, and returns how many tasks failed. */
  public long awaitRightRows() throws Exception {
    assertThat(job.waitForCompletion(true))
        .as("%s succeeded: see target/cluster.log", job.getJobID())
        .isTrue();
    Counters counters = job.getCounters();
    Configuration conf = job.getConfiguration();
    long rows = conf.getLong(MAPS, 2) * conf.getInt(ROWS_PER_MAP, ROWS);
    assertThat(counters.findCounter(GROUP, "digest").getValue())
        .isEqualTo(Rows.digestOfRange(0, rows));
    return counters.findCounter(JobCounter.NUM_FAILED_MAPS).getValue()
        + counters.findCounter(JobCounter.NUM_FAILED_REDUCES).getValue();
  }

  @Override
  public void close() throws IOException {
    if (!job.isComplete()) {
      job.killJob();
    }
    job.close();
  }

  /** Makes the rows. */
  public static final class Source extends Mapper<LongWritable, Text, LongWritable, Text> {
    @Override
    protected void map(
        LongWritable offset,
        Text line,
        Mapper<LongWritable, Text, LongWritable, Text>.Context context)
        throws IOException, InterruptedException {
      int rows = context.getConfiguration().getInt(ROWS_PER_MAP, ROWS);
      long first = Long.parseLong(line.toString()) * rows;
      for (long key = first; key < first + rows; key++) {
        if (key == rows * 3L / 2) {
          Signals.send(context.getConfiguration().get(SIGNALS), "writing");
        }
        context.write(new LongWritable(key), new Text(Rows.value(key)));
      }
      Moment.SPILLS_WRITTEN.reached(context.getConfiguration());
    }
  }

  /** Sums their digests. */
  public static final class Sink extends Reducer<LongWritable, Text, LongWritable, Text> {
    private int groups;

    @Override
    protected void reduce(
        LongWritable key,
        Iterable<Text> values,
        Reducer<LongWritable, Text, LongWritable, Text>.Context context) {
      if (groups == 0 || groups == Moment.SOME_ROWS) {
        (groups == 0 ? Moment.INPUT_FETCHED : Moment.READING_INPUT)
            .reached(context.getConfiguration());
      }
      groups++;
      for (Text value : values) {
        context.getCounter(GROUP, "digest").increment(Rows.digest(key.get(), value.toString()));
      }
    }
  }
}
