package io.spillway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** Fetches an engine with Maven or pip, into a dir of their own under target. */
public final class EngineJars {
  /** The releases on PyPI that the tests run. */
  public static final String PYSPARK = System.getProperty("spillway.pyspark", "4.3.0");

  /** PySpark 3.5 needs an older one than the default. */
  public static final String PYTHON = System.getProperty("spillway.python", "python3");

  public static final String FLINK = System.getProperty("spillway.flink", "2.4.0");

  private static final String SPARK_3 = "3.5.9";
  private static final String SPARK_4 = "4.3.0";
  private static final String ALONE =
      "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>";

  private EngineJars() {}

  /** Spark 3.5 and Flink 1.20 do not run on Java 24 and newer. */
  public static String javaFor(Path engine) throws Exception {
    return engine.toString().matches(".*/((py)?spark-3|apache-flink-libraries-1)\\..*")
        ? Processes.javaHome(17)
        : System.getProperty("java.home");
  }

  public static Path spark3() throws Exception {
    String version = SPARK_3;
    return fetch(
        "spark-" + version,
        dependency("org.apache.spark:spark-yarn_2.12:" + version, ""),
        dependency("org.apache.spark:spark-network-yarn_2.12:3.5.5", ALONE),
        dependency("org.slf4j:slf4j-api:2.0.17", ""));
  }

  public static Path spark4() throws Exception {
    String version = SPARK_4;
    return fetch(
        "spark-" + version,
        dependency("org.apache.spark:spark-yarn_2.13:" + version, ""),
        dependency("org.slf4j:slf4j-api:2.0.17", ""));
  }

  /** Enough for local mode. Takes Scala's version and Spark's, as in "2.12:3.1.3". */
  public static Path sparkCore(String versions) throws Exception {
    return fetch(
        "spark-core-" + versions.replace(':', '-'),
        dependency("org.apache.spark:spark-core_" + versions, ""));
  }

  /** The home of a whole Spark. */
  public static Path pyspark() throws Exception {
    return fromPyPi("pyspark", PYSPARK).resolve("pyspark");
  }

  public static Path flink() throws Exception {
    return fromPyPi("apache-flink-libraries", FLINK).resolve("pyflink/lib");
  }

  /** What a NodeManager and a MapReduce job of this version need. */
  public static Path hadoop(String version) throws Exception {
    return fetch(
        "hadoop-" + version,
        Stream.of(
                "common",
                "hdfs-client",
                "yarn-server-nodemanager",
                "mapreduce-client-app",
                "mapreduce-client-jobclient")
            .map(name -> dependency("org.apache.hadoop:hadoop-" + name + ":" + version, ""))
            .toArray(String[]::new));
  }

  /** Hadoop's own tests of its common jar, with the libraries that they were built against. */
  public static Path hadoopTests() throws Exception {
    String common = "org.apache.hadoop:hadoop-common:3.4.3";
    return fetch(
        "hadoop-tests",
        dependency(common, ""),
        dependency(common, "<classifier>tests</classifier>"),
        dependency("junit:junit:4.13.2", ""),
        dependency("org.assertj:assertj-core:3.12.2", ""),
        dependency("org.mockito:mockito-core:4.11.0", ""),
        dependency("org.apache.ant:ant:1.10.15", ""));
  }

  /** Builds the jar of an earlier commit of Spillway's. */
  public static Path release(String commit) throws Exception {
    Path dir = Paths.get("target", "engines", "spillway-" + commit).toAbsolutePath();
    Path jar = dir.resolve("target/spillway.jar");
    assumeTrue(
        new ProcessBuilder("git", "cat-file", "-e", commit).start().waitFor() == 0,
        "this checkout lacks the commit " + commit);
    if (Files.notExists(jar)) {
      Files.createDirectories(dir);
      String script =
          "git archive \"$0\" | tar -xC \"$1\" && cd \"$1\" && ./mvnw -B -q -Dmaven.test.skip package";
      Processes.run("bash", "-c", script, commit, dir);
    }
    return jar;
  }

  public static Path nativeCollector() throws Exception {
    return fetch(
        "nativetask",
        dependency("org.apache.hadoop:hadoop-mapreduce-client-nativetask:3.4.2", ALONE));
  }

  public static Path jmxExporter() throws Exception {
    String name = "jmx_prometheus_javaagent";
    return fetch("jmx-exporter", dependency("io.prometheus.jmx:" + name + ":1.0.1", ALONE))
        .resolve(name + "-1.0.1.jar");
  }

  public static Path jazzer() throws Exception {
    return fetch("jazzer", dependency("com.code-intelligence:jazzer:0.30.0", ""));
  }

  private static String dependency(String coordinates, String more) {
    List<String> parts = Splitter.on(':').splitToList(coordinates);
    return String.format(
        "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version>%s</dependency>",
        parts.get(0), parts.get(1), parts.get(2), more);
  }

  private static Path fromPyPi(String name, String version) throws Exception {
    return once(
        name + "-" + version,
        part ->
            Processes.run(
                "python3",
                "-m",
                "pip",
                "install",
                "-q",
                "--no-deps",
                "--no-compile",
                "--no-cache-dir",
                "--target",
                part,
                name + "==" + version));
  }

  private static Path fetch(String name, String... dependencies) throws Exception {
    return once(name, part -> download(part, dependencies));
  }

  private interface Download {
    void into(Path dir) throws Exception;
  }

  private static Path once(String name, Download download) throws Exception {
    Path dir = Paths.get("target", "engines", name).toAbsolutePath();
    Path lock = Files.createDirectories(dir.getParent()).resolve("lock");
    // Tests run in two JVMs at once.
    try (FileChannel file =
        FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      if (Files.notExists(dir) && file.lock().isValid() && Files.notExists(dir)) {
        Path part = Paths.get(dir + ".part");
        download.into(part);
        Files.move(part, dir);
      }
    }
    return dir;
  }

  private static void download(Path dir, String... dependencies) throws Exception {
    Path pom = Paths.get(dir + ".xml");
    String project =
        "<project><modelVersion>4.0.0</modelVersion><groupId>io.spillway</groupId>"
            + "<artifactId>engine</artifactId><version>1</version><dependencies>"
            + String.join("", dependencies)
            + "</dependencies></project>";
    Files.write(pom, project.getBytes(UTF_8));
    Processes.run(
        "./mvnw",
        "-B",
        "-q",
        "-f",
        pom,
        "dependency:3.11.0:copy-dependencies",
        "-DoutputDirectory=" + dir);
  }
}
