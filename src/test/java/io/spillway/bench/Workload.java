package io.spillway.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import io.spillway.jobs.FlinkRun;
import io.spillway.jobs.FlinkSort;
import io.spillway.jobs.SparkRun;
import io.spillway.jobs.SparkSort;
import io.spillway.jobs.TezJob;
import io.spillway.testing.Cluster;
import io.spillway.testing.Processes;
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

/** The jobs that are timed. All but Flink's read the same input. Each says whether it succeeded. */
enum Workload {
  TERASORT,
  /** TeraSort as a Tez DAG. */
  TEZ,
  /** The same with maps of 4 MB and 128 reducers, so in blocks of 32 KB. */
  TEZ_SMALL_BLOCKS,
  SPARK,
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

  boolean run(Cluster cluster, int dataMb) throws Exception {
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

  private static ProcessBuilder spark(Cluster cluster) throws Exception {
    List<String> settings = SparkRun.settings(false);
    settings.removeIf(setting -> setting.contains("ForceSpill"));
    Collections.addAll(
        settings,
        "spark.executor.instances=1",
        "spark.executor.cores=4",
        "spark.executor.memory=1g");
    return SparkRun.submit(cluster, settings, SparkSort.class, INPUT, OUTPUT);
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
