package io.spillway.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.spillway.testing.Cluster;
import io.spillway.testing.EngineJars;
import io.spillway.testing.LocalService;
import io.spillway.testing.Ports;
import io.spillway.testing.Processes;
import io.spillway.testing.Signals;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Runs {@link SparkJob} in a JVM of its own, and keeps what it printed. */
public final class SparkRun {
  public final String output;

  public SparkRun(ProcessBuilder jvm) throws Exception {
    this(jvm, 240);
  }

  public SparkRun(ProcessBuilder jvm, int seconds) throws Exception {
    Path log = Files.createTempFile(Paths.get("target"), "spark", ".log");
    Process process = jvm.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(process.waitFor(seconds, SECONDS) && process.exitValue() == 0)
          .as("see " + log)
          .isTrue();
    } finally {
      process.destroyForcibly();
    }
    output = new String(Files.readAllBytes(log), UTF_8);
    Files.delete(log);
  }

  public static List<String> settings(boolean compressedAndEncrypted) {
    return Lists.newArrayList(
        "spark.ui.enabled=false",
        "spark.driver.host=127.0.0.1",
        "spark.serializer=org.apache.spark.serializer.KryoSerializer",
        "spark.shuffle.spill.numElementsForceSpillThreshold=" + SparkJob.SPILL_ROWS,
        "spark.shuffle.compress=" + compressedAndEncrypted,
        "spark.shuffle.spill.compress=" + compressedAndEncrypted,
        "spark.rdd.compress=" + compressedAndEncrypted,
        "spark.io.encryption.enabled=" + compressedAndEncrypted,
        "spark.shuffle.sync=" + compressedAndEncrypted);
  }

  /** Runs the job in local mode in a container of this service, where it is its own executor. */
  public static SparkRun local(
      LocalService service,
      String javaHome,
      Path jars,
      boolean agent,
      boolean coded,
      Signals signals)
      throws Exception {
    List<String> main =
        new ArrayList<>(Lists.transform(settings(coded), setting -> "-D" + setting));
    main.addAll(
        Arrays.asList(
            "-Dspark.master=local[1,2]",
            SparkJob.class.getName(),
            signals.dir.toString(),
            "false"));
    String classpath = new File("target/test-classes").getAbsolutePath() + ":" + jars + "/*";
    return new SparkRun(service.container(javaHome, agent, classpath, main.toArray(new String[0])));
  }

  /** A client that submits a class of the test tree to Spark 3.5 on this cluster. */
  public static ProcessBuilder submit(
      Cluster cluster, List<String> more, Class<?> main, String... arguments) throws Exception {
    Path jars = EngineJars.spark3();
    List<String> command = Lists.newArrayList(EngineJars.javaFor(jars) + "/bin/java");
    command.addAll(Processes.jvmOptions());
    Collections.addAll(
        command,
        "-cp",
        cluster.writeConfDir() + ":" + jars + "/*",
        "org.apache.spark.deploy.SparkSubmit",
        "--class",
        main.getName());
    ProcessBuilder client = client(cluster, command, jars, more);
    client.command().add(Processes.jobJar(cluster.home).toString());
    Collections.addAll(client.command(), arguments);
    return client;
  }

  /** PySpark's own client, which submits a script of src/test/python. */
  public static ProcessBuilder submitPython(
      Cluster cluster, List<String> more, String script, List<String> arguments) throws Exception {
    Path spark = EngineJars.pyspark();
    ProcessBuilder client =
        client(
            cluster, Lists.newArrayList(spark + "/bin/spark-submit"), spark.resolve("jars"), more);
    client.command().add("src/test/python/" + script);
    client.command().addAll(arguments);
    client.environment().put("SPARK_HOME", spark.toString());
    client.environment().put("JAVA_HOME", EngineJars.javaFor(spark));
    client
        .environment()
        .put(
            "PYSPARK_PYTHON",
            Processes.run(EngineJars.PYTHON, "-c", "import sys; print(sys.executable)"));
    return client;
  }

  private static ProcessBuilder client(
      Cluster cluster, List<String> command, Path jars, List<String> more) throws Exception {
    String options = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 " + Processes.UNVERIFIED;
    List<String> settings =
        Lists.newArrayList(
            "spark.ui.enabled=false",
            "spark.driver.host=127.0.0.1",
            "spark.yarn.jars=local:" + jars + "/*",
            "spark.yarn.populateHadoopClasspath=false",
            "spark.yarn.am.memory=256m",
            "spark.yarn.am.memoryOverhead=256m",
            "spark.yarn.am.extraJavaOptions=" + options,
            "spark.yarn.scheduler.heartbeat.interval-ms=200",
            "spark.executor.extraJavaOptions=" + options,
            "spark.executorEnv.SPARK_LOCAL_IP=127.0.0.1",
            "spark.executorEnv.JAVA_HOME=" + EngineJars.javaFor(jars),
            "spark.yarn.appMasterEnv.JAVA_HOME=" + EngineJars.javaFor(jars),
            "spark.sql.warehouse.dir=" + cluster.home.resolve("warehouse"),
            "spark.local.dir=" + cluster.home.resolve("driver"));
    settings.addAll(more);
    Collections.addAll(command, "--master", "yarn");
    settings.forEach(setting -> Collections.addAll(command, "--conf", setting));
    ProcessBuilder client = new ProcessBuilder(command);
    client.environment().put("HADOOP_CONF_DIR", cluster.writeConfDir().toString());
    client.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    return client;
  }

  /** Adds Spark's shuffle service to a node, in a class loader of its own, and returns its port. */
  public static int addShuffleService(Configuration node) throws Exception {
    String service = YarnConfiguration.NM_AUX_SERVICES + ".spark_shuffle";
    int port = Ports.free();
    node.set(
        YarnConfiguration.NM_AUX_SERVICES,
        node.get(YarnConfiguration.NM_AUX_SERVICES).replace("mapreduce_shuffle", "spark_shuffle"));
    node.set(service + ".class", "org.apache.spark.network.yarn.YarnShuffleService");
    node.set(service + ".classpath", EngineJars.spark3() + "/*");
    node.setInt("spark.shuffle.service.port", port);
    return port;
  }

  /** Makes the node a merger, with Spark's jars from this dir. Returns the job's settings. */
  public static String[] addPushBasedShuffle(Configuration node, Path jars) throws Exception {
    int port = addShuffleService(node);
    node.set(YarnConfiguration.NM_AUX_SERVICES + ".spark_shuffle.classpath", jars + "/*");
    node.set(
        "spark.shuffle.push.server.mergedShuffleFileManagerImpl",
        "org.apache.spark.network.shuffle.RemoteBlockPushResolver");
    return new String[] {
      "spark.shuffle.service.enabled=true",
      "spark.shuffle.service.port=" + port,
      "spark.shuffle.push.enabled=true",
      "spark.shuffle.push.mergersMinStaticThreshold=1",
      "spark.shuffle.push.minShuffleSizeToWait=1m",
      "spark.shuffle.push.finalize.timeout=3s",
      "spark.serializer=org.apache.spark.serializer.KryoSerializer"
    };
  }

  /** Adds what makes an idle executor leave its files to the shuffle service on this port. */
  public static List<String> withDepartingExecutors(int port, List<String> settings) {
    Collections.addAll(
        settings,
        "spark.executor.memory=600m",
        "spark.shuffle.service.enabled=true",
        "spark.shuffle.service.port=" + port,
        "spark.shuffle.service.removeShuffle=true",
        "spark.shuffle.service.fetch.rdd.enabled=true",
        "spark.dynamicAllocation.enabled=true",
        "spark.dynamicAllocation.initialExecutors=1",
        "spark.dynamicAllocation.maxExecutors=1",
        "spark.dynamicAllocation.schedulerBacklogTimeout=1s",
        "spark.dynamicAllocation.executorIdleTimeout=4s");
    return settings;
  }

  /** What stock Spark makes of the job. */
  public static List<String> stockResults(Path home) throws Exception {
    try (LocalService service = new LocalService(home, home.resolve("flash"), 2, "1g");
        Signals signals = new Signals(home)) {
      String javaHome = System.getProperty("java.home");
      List<String> results =
          local(service, javaHome, EngineJars.spark4(), false, false, signals).results();
      assertThat(results).hasSize(5);
      return results;
    }
  }

  public List<String> results() {
    return Splitter.on('\n')
        .splitToStream(output)
        .filter(line -> line.startsWith("RESULT "))
        .collect(toList());
  }
}
