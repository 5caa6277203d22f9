package io.spillway.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Cluster;
import io.spillway.testing.Processes;
import io.spillway.testing.Signals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.tez.client.TezClient;
import org.apache.tez.common.TezUtils;
import org.apache.tez.dag.api.DAG;
import org.apache.tez.dag.api.Edge;
import org.apache.tez.dag.api.EdgeProperty;
import org.apache.tez.dag.api.ProcessorDescriptor;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.dag.api.UserPayload;
import org.apache.tez.dag.api.Vertex;
import org.apache.tez.dag.api.client.DAGStatus;
import org.apache.tez.runtime.api.LogicalInput;
import org.apache.tez.runtime.api.LogicalOutput;
import org.apache.tez.runtime.api.ProcessorContext;
import org.apache.tez.runtime.api.Reader;
import org.apache.tez.runtime.library.api.KeyValueReader;
import org.apache.tez.runtime.library.api.KeyValueWriter;
import org.apache.tez.runtime.library.api.KeyValuesReader;
import org.apache.tez.runtime.library.conf.OrderedPartitionedKVEdgeConfig;
import org.apache.tez.runtime.library.conf.UnorderedPartitionedKVEdgeConfig;
import org.apache.tez.runtime.library.partitioner.HashPartitioner;
import org.apache.tez.runtime.library.processor.SimpleProcessor;

/**
 * A DAG in which "source" sends its rows sorted to "middle" and unsorted to "sink". The sink waits
 * for the middle, which signals "between" while both of the source's outputs lie on disk.
 */
public final class TezJob {
  /** Settings for how many tasks two of the vertices have. */
  public static final String SOURCES = "rows.sources";

  public static final String MIDDLES = "rows.middles";

  private static final int ROWS = 80_000;
  private static final int ROWS_FROM_A_MIDDLE = 1000;
  private static final String SIGNALS = "rows.signals";

  private TezJob() {}

  /** Checks that exactly its rows came through. No task may fail even once. */
  public static void run(Cluster cluster, Signals signals, String... settings) throws Exception {
    String[] strict =
        Stream.concat(Stream.of("tez.am.task.max.failed.attempts=1"), Stream.of(settings))
            .toArray(String[]::new);
    assertThat(runWithRetries(cluster, signals, strict)).isZero();
  }

  /** Checks that exactly its rows came through, and returns how many attempts failed. */
  public static int runWithRetries(Cluster cluster, Signals signals, String... settings)
      throws Exception {
    TezConfiguration conf = new TezConfiguration(cluster.conf);
    configure(conf);
    Cluster.set(
        conf,
        "tez.runtime.io.sort.mb=4",
        "tez.runtime.pipelined.sorter.min-block.size.in.mb=2",
        "tez.runtime.unordered.output.buffer.size-mb=4");
    conf.set(SIGNALS, signals.dir.toString());
    Cluster.set(conf, settings);
    TezClient client = TezClient.create("rows", conf, false);
    client.start();
    try {
      DAGStatus status = client.submitDAG(dag(conf)).waitForCompletion();
      assertThat(status.getState())
          .as("%s", status.getDiagnostics())
          .isEqualTo(DAGStatus.State.SUCCEEDED);
      int middles = conf.getInt(MIDDLES, 1);
      long source = Rows.digestOfRange(0, conf.getLong(SOURCES, 2) * ROWS);
      assertThat(digestOf("middle", middles, signals)).isEqualTo(source);
      assertThat(digestOf("sink", 1, signals))
          .isEqualTo(source + middles * Rows.digestOfRange(-ROWS, ROWS_FROM_A_MIDDLE));
      return status.getDAGProgress().getFailedTaskAttemptCount();
    } finally {
      client.stop();
    }
  }

  private static long digestOf(String vertex, int tasks, Signals signals) throws IOException {
    long digest = 0;
    for (int task = 0; task < tasks; task++) {
      digest += Long.parseLong(Files.readAllLines(signals.dir.resolve(vertex + task)).get(0));
    }
    return digest;
  }

  /** Makes Tez run on an embedded cluster, with one stage after another. */
  public static void configure(Configuration conf) {
    String options = "-Xmx256m " + String.join(" ", Processes.jvmOptions());
    Cluster.set(
        conf,
        "tez.ignore.lib.uris=true",
        "tez.use.cluster.hadoop-libs=true",
        "tez.am.tez-ui.webservice.enable=false",
        "tez.am.resource.memory.mb=512",
        "tez.task.resource.memory.mb=1024",
        "tez.am.launch.cluster-default.cmd-opts=-server",
        "tez.task.launch.cluster-default.cmd-opts=-server",
        "tez.am.launch.cmd-opts=" + options,
        "tez.task.launch.cmd-opts=" + options,
        "tez.am.am-rm.heartbeat.interval-ms.max=100",
        "tez.am.sleep.time.before.exit.millis=500",
        "tez.am.container.idle.release-timeout-min.millis=60000",
        "tez.am.container.idle.release-timeout-max.millis=60000",
        "tez.shuffle-vertex-manager.min-src-fraction=1",
        "tez.shuffle-vertex-manager.max-src-fraction=1");
  }

  private static DAG dag(TezConfiguration conf) throws IOException {
    String key = LongWritable.class.getName();
    String value = Text.class.getName();
    String partitioner = HashPartitioner.class.getName();
    EdgeProperty sorted =
        OrderedPartitionedKVEdgeConfig.newBuilder(key, value, partitioner)
            .setFromConfiguration(conf)
            .build()
            .createDefaultEdgeProperty();
    EdgeProperty unsorted =
        UnorderedPartitionedKVEdgeConfig.newBuilder(key, value, partitioner)
            .setFromConfiguration(conf)
            .build()
            .createDefaultEdgeProperty();
    Vertex source = vertex("source", conf.getInt(SOURCES, 2), conf);
    Vertex middle = vertex("middle", conf.getInt(MIDDLES, 1), conf);
    Vertex sink = vertex("sink", 1, conf);
    return DAG.create("rows")
        .addVertex(source)
        .addVertex(middle)
        .addVertex(sink)
        .addEdge(Edge.create(source, middle, sorted))
        .addEdge(Edge.create(source, sink, unsorted))
        .addEdge(Edge.create(middle, sink, sorted));
  }

  private static Vertex vertex(String name, int tasks, Configuration conf) throws IOException {
    UserPayload payload = TezUtils.createUserPayloadFromConf(conf);
    return Vertex.create(
        name, ProcessorDescriptor.create(Task.class.getName()).setUserPayload(payload), tasks);
  }

  /** The work of every vertex. */
  public static final class Task extends SimpleProcessor {
    private final Configuration conf;
    private final String dir;
    private int rowsRead;

    public Task(ProcessorContext context) throws IOException {
      super(context);
      conf = TezUtils.createConfFromUserPayload(context.getUserPayload());
      dir = conf.get(SIGNALS);
    }

    @Override
    public void run() throws Exception {
      String vertex = getContext().getTaskVertexName();
      if (vertex.equals("source")) {
        write(getContext().getTaskIndex() * (long) ROWS, ROWS);
        Moment.SPILLS_WRITTEN.reached(conf);
        return;
      }
      long digest = 0;
      for (LogicalInput input : getInputs().values()) {
        digest += read(input.getReader());
      }
      Files.write(
          Paths.get(dir, vertex + getContext().getTaskIndex()),
          Long.toString(digest).getBytes(UTF_8));
      // Few enough rows for one spill, which becomes the output by a rename.
      write(-ROWS, ROWS_FROM_A_MIDDLE);
      Signals.send(dir, vertex.equals("middle") ? "between" : "end");
    }

    private void write(long firstKey, int count) throws Exception {
      for (long key = firstKey; key < firstKey + count; key++) {
        if (key == ROWS * 3L / 4) {
          Signals.send(dir, "writing");
        }
        for (LogicalOutput output : getOutputs().values()) {
          ((KeyValueWriter) output.getWriter())
              .write(new LongWritable(key), new Text(Rows.value(key)));
        }
      }
    }

    private long read(Reader reader) throws IOException {
      Moment.INPUT_FETCHED.reached(conf);
      long digest = 0;
      if (reader instanceof KeyValueReader) {
        for (KeyValueReader rows = (KeyValueReader) reader; rows.next(); ) {
          digest += digest(rows.getCurrentKey(), rows.getCurrentValue());
        }
        return digest;
      }
      for (KeyValuesReader groups = (KeyValuesReader) reader; groups.next(); ) {
        for (Object value : groups.getCurrentValues()) {
          digest += digest(groups.getCurrentKey(), value);
        }
      }
      return digest;
    }

    private long digest(Object key, Object value) {
      if (++rowsRead == Moment.SOME_ROWS) {
        Moment.READING_INPUT.reached(conf);
      }
      return Rows.digest(((LongWritable) key).get(), value.toString());
    }
  }
}
