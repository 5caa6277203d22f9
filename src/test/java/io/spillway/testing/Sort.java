package io.spillway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.examples.terasort.TeraGen;
import org.apache.hadoop.examples.terasort.TeraSort;
import org.apache.hadoop.examples.terasort.TeraValidate;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Hadoop's own TeraSort, unmodified. Its input is made and its output checked in this JVM. */
public final class Sort {
  /** Matches the paths of the files that its tasks write. */
  public static final String TASK_FILES = "_spill_|/file\\.out|/map_";

  private final Configuration conf;
  private final String dir = "/sort-" + UUID.randomUUID();

  /** Generates the input, for four maps. */
  public Sort(Cluster cluster, int megabytes) throws Exception {
    conf = new Configuration(cluster.conf);
    conf.setLong("mapreduce.input.fileinputformat.split.maxsize", megabytes * 10_486L * 25);
    conf.setInt("mapreduce.job.reduces", 2);
    // Two or three spills a map, and fetches that go to disk.
    conf.setInt("mapreduce.task.io.sort.mb", Math.max(1, megabytes / 7));
    conf.setFloat("mapreduce.reduce.shuffle.memory.limit.percent", 0.01f);
    // A task that fails even once fails the job.
    conf.setInt("mapreduce.map.maxattempts", 1);
    conf.setInt("mapreduce.reduce.maxattempts", 1);
    conf.setInt("mapreduce.am.max-attempts", 1);
    run(local(), new TeraGen(), String.valueOf(megabytes * 10_486L), dir + "/in");
  }

  public Sort with(String key, Object value) {
    conf.set(key, String.valueOf(value));
    return this;
  }

  public void run() throws Exception {
    run(new Configuration(conf), new TeraSort(), dir + "/in", dir + "/out");
  }

  /** Whether the output is in order and has exactly the input's rows. */
  public boolean isSorted() throws Exception {
    run(local(), new TeraValidate(), dir + "/out", dir + "/report");
    String report = new String(read(new Path(dir, "report/part-r-00000")), UTF_8);
    return !report.contains("error") && checksumOf("in") == checksumOf("out");
  }

  private long checksumOf(String name) throws IOException {
    long sum = 0;
    for (FileStatus part : FileSystem.get(conf).globStatus(new Path(dir, name + "/part-*"))) {
      byte[] rows = read(part.getPath());
      for (int row = 0; row < rows.length; row += 100) {
        sum += Hashing.farmHashFingerprint64().hashBytes(rows, row, 100).asLong();
      }
    }
    return sum;
  }

  private byte[] read(Path file) throws IOException {
    try (InputStream in = FileSystem.get(conf).open(file)) {
      return ByteStreams.toByteArray(in);
    }
  }

  private Configuration local() {
    Configuration local = new Configuration(conf);
    local.set("mapreduce.framework.name", "local");
    return local;
  }

  private static void run(Configuration settings, Tool tool, String... arguments) throws Exception {
    if (ToolRunner.run(settings, tool, arguments) != 0) {
      throw new IOException(tool.getClass().getSimpleName() + " failed: see target/cluster.log");
    }
  }
}
