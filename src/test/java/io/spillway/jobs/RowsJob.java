package io.spillway.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Cluster;
import io.spillway.testing.Signals;
import java.io.IOException;
import java.io.OutputStream;
import java.util.UUID;
import java.util.stream.LongStream;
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
  private static final String GROUP = "rows";

  private final Job job;

  /** Submits it, with these settings on top of the cluster's. */
  public RowsJob(Cluster cluster, Signals signals, String... settings) throws Exception {
    Configuration conf = new Configuration(cluster.conf);
    Cluster.set(
        conf,
        SIGNALS + "=" + signals.dir,
        "mapreduce.task.io.sort.mb=2",
        "mapreduce.reduce.shuffle.memory.limit.percent=0.01",
        // A lost output is made again at once, instead of after minutes of fetching.
        "mapreduce.reduce.shuffle.fetch.retry.enabled=false",
        "mapreduce.reduce.shuffle.maxfetchfailures=1",
        "mapreduce.reduce.shuffle.retry-delay.max.ms=1000",
        "mapreduce.reduce.shuffle.max-fetch-failures-notifications=1",
        "mapreduce.job.maxtaskfailures.per.tracker=99");
    Cluster.set(conf, settings);
    org.apache.hadoop.fs.Path input =
        new org.apache.hadoop.fs.Path("/tmp/rows-" + UUID.randomUUID());
    try (OutputStream out = FileSystem.get(conf).create(input)) {
      out.write("0\n1\n".getBytes(UTF_8));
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

  /** Waits for it, checks that exactly its rows came through, and returns how many tasks failed. */
  public long awaitRightRows() throws Exception {
    assertThat(job.waitForCompletion(true))
        .as("%s succeeded: see target/cluster.log", job.getJobID())
        .isTrue();
    Counters counters = job.getCounters();
    assertThat(counters.findCounter(GROUP, "digest").getValue())
        .isEqualTo(
            LongStream.range(0, 2 * ROWS).map(key -> Rows.digest(key, Rows.value(key))).sum());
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
      long first = Long.parseLong(line.toString()) * ROWS;
      for (long key = first; key < first + ROWS; key++) {
        if (key == ROWS * 3L / 2) {
          Signals.send(context.getConfiguration().get(SIGNALS), "writing");
        }
        context.write(new LongWritable(key), new Text(Rows.value(key)));
      }
    }
  }

  /** Sums their digests. */
  public static final class Sink extends Reducer<LongWritable, Text, LongWritable, Text> {
    @Override
    protected void reduce(
        LongWritable key,
        Iterable<Text> values,
        Reducer<LongWritable, Text, LongWritable, Text>.Context context) {
      for (Text value : values) {
        context.getCounter(GROUP, "digest").increment(Rows.digest(key.get(), value.toString()));
      }
    }
  }
}
