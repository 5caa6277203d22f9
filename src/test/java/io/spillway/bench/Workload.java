package io.spillway.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import io.spillway.jobs.FlinkRun;
import io.spillway.jobs.FlinkSort;
import io.spillway.jobs.SparkRun;
import io.spillway.jobs.SparkShuffle;
import io.spillway.jobs.SparkSort;
import io.spillway.jobs.TezJob;
import io.spillway.testing.Cluster;
import io.spillway.testing.Processes;
import io.spillway.testing.Signals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.examples.terasort.TeraSort;
import org.apache.hadoop.util.ToolRunner;

/**
 * The jobs that are timed. All that need one read the same input. Each says whether it succeeded.
 */
enum Workload {
  TERASORT,
  /** TeraSort as a Tez DAG. */
  TEZ,
  /** The same with maps of 4 MB and 128 reducers, so in blocks of 32 KB. */
  TEZ_SMALL_BLOCKS,
  SPARK,
  /**
   * A shuffle alone, of 128 maps and 256 reducers, through the shuffle service. 1 GB has blocks of
   * 32 KB.
   */
  SPARK_SHUFFLE,
  /** The sort in PySpark, with so little memory that its workers spill. */
  PYSPARK,
  /** A batch sort of as many generated rows in Flink. */
  FLINK,
  /** Hadoop's Gridmix on jobs of mixed sizes. */
  GRIDMIX,
  /** Four times as many of those jobs. */
  GRIDMIX_X4;

  static final String ROOT = "/bench";
  static final String INPUT = ROOT + "/input";
  static final String OUTPUT = ROOT + "/gridmix";

  boolean readsInput() {
    return this != FLINK && this != SPARK_SHUFFLE;
  }

  /** Adds what it needs to a node's settings. */
  void prepare(Configuration node) throws Exception {
    if (this == SPARK_SHUFFLE) {
      SparkRun.addShuffleService(node);
    }
  }

  /** Calls {@code restartClock} if it has a start-up that is not to be timed. */
  boolean run(Cluster cluster, Configuration node, int dataMb, Signals.Action restartClock)
      throws Exception {
    Configuration conf = new Configuration(cluster.conf);
    conf.setInt("mapreduce.job.reduces", Math.max(4, dataMb / 64));
    if (this == TEZ_SMALL_BLOCKS) {
      conf.setInt("mapreduce.job.reduces", 128);
      conf.setInt("mapreduce.input.fileinputformat.split.maxsize", 4 << 20);
    }
    switch (this) {
      case TEZ:
      case TEZ_SMALL_BLOCKS:
        TezJob.configure(conf);
        conf.set("mapreduce.framework.name", "yarn-tez");
        return ToolRunner.run(conf, new TeraSort(), new String[] {INPUT, OUTPUT}) == 0;
      case TERASORT:
        return ToolRunner.run(conf, new TeraSort(), new String[] {INPUT, OUTPUT}) == 0;
      case SPARK:
        return succeeds(spark(cluster), "");
      case SPARK_SHUFFLE:
        try (Signals signals = new Signals(cluster.home).on("start", restartClock)) {
          return succeeds(shuffle(cluster, node, signals, dataMb), "");
        }
      case PYSPARK:
        return succeeds(
            SparkRun.submitPython(
                cluster,
                Arrays.asList(
                    "spark.executor.instances=1",
                    "spark.executor.cores=4",
                    "spark.executor.memory=1g",
                    "spark.python.worker.memory=64m"),
                "sort.py",
                Arrays.asList(INPUT, OUTPUT)),
            "");
      case FLINK:
        return FlinkRun.succeeds(
            cluster,
            Arrays.asList("taskmanager.memory.managed.size=64m"),
            FlinkSort.class,
            Arrays.asList("" + dataMb * 10_485L));
      default:
        return succeeds(gridmix(cluster, dataMb), "Total number of failed jobs: 0");
    }
  }

  static List<String> sparkSettings(String... more) {
    List<String> settings = SparkRun.settings(false);
    settings.removeIf(setting -> setting.contains("ForceSpill"));
    Collections.addAll(settings, more);
    return settings;
  }

  private static ProcessBuilder spark(Cluster cluster) throws Exception {
    List<String> settings =
        sparkSettings(
            "spark.executor.instances=1", "spark.executor.cores=4", "spark.executor.memory=1g");
    return SparkRun.submit(cluster, settings, SparkSort.class, INPUT, OUTPUT);
  }

  /** On a cluster most blocks come from other nodes, so here none is read host-locally. */
  private static ProcessBuilder shuffle(
      Cluster cluster, Configuration node, Signals signals, int dataMb) throws Exception {
    List<String> settings =
        sparkSettings(
            "spark.executor.instances=4",
            "spark.executor.cores=1",
            "spark.executor.memory=600m",
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.shuffle.readHostLocalDisk=false",
            "spark.shuffle.reduceLocality.enabled=false",
            "spark.shuffle.service.enabled=true",
            "spark.shuffle.service.port=" + node.get("spark.shuffle.service.port"));
    return SparkRun.submit(
        cluster, settings, SparkShuffle.class, signals.dir.toString(), "" + dataMb, "128", "256");
  }

  private ProcessBuilder gridmix(Cluster cluster, int dataMb) throws IOException {
    Path trace = Files.createTempFile(cluster.home, "trace", ".json");
    Files.write(trace, GridmixTrace.json(dataMb, this == GRIDMIX ? 1 : 4).getBytes(UTF_8));
    List<String> command = Lists.newArrayList(System.getProperty("java.home") + "/bin/java");
    command.addAll(Processes.jvmOptions());
    Collections.addAll(
        command,
        "-cp",
        cluster.writeConfDir() + ":" + Processes.jobClasspath(),
        "-Dlog4j.configuration=console-log4j.properties",
        "org.apache.hadoop.mapred.gridmix.Gridmix",
        "-Dgridmix.job-submission.policy=REPLAY",
        // There is no history server, and the client would wait for one once a job has ended.
        "-Dmapreduce.jobhistory.address=",
        "-Dgridmix.min.file.size=1",
        "-Dgridmix.compression-emulation.enable=false",
        "-Dgridmix.distributed-cache-emulation.enable=false",
        "-Dgridmix.highram-emulation.enable=false",
        "-Dgridmix.task.jvm-options.enable=false",
        ROOT,
        trace.toUri().toString());
    return new ProcessBuilder(command);
  }

  private static boolean succeeds(ProcessBuilder client, String evidence) throws Exception {
    Path log = Paths.get("target", "bench-client.log");
    int code = client.redirectErrorStream(true).redirectOutput(log.toFile()).start().waitFor();
    return code == 0 && new String(Files.readAllBytes(log), UTF_8).contains(evidence);
  }
}
