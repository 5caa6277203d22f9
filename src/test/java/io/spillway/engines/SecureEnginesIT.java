package io.spillway.engines;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.spillway.jobs.SparkRun;
import io.spillway.jobs.TezJob;
import io.spillway.testing.EngineJars;
import io.spillway.testing.FileWatch;
import io.spillway.testing.OnSecureNode;
import io.spillway.testing.Processes;
import io.spillway.testing.Signals;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.security.PrivilegedExceptionAction;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Spark and Tez as users other than the NodeManager's. Localizing them takes the real executor. */
@Tag("slow")
@Timeout(400)
@EnabledIfEnvironmentVariable(named = "SPILLWAY_TEST_HADOOP_HOME", matches = ".+")
final class SecureEnginesIT extends OnSecureNode {
  private static String[] push;

  @BeforeAll
  static void start(@TempDir Path shared) throws Exception {
    prepare(shared, 400);
    Processes.run("cp", "-r", EngineJars.spark3(), home.resolve("service"));
    push = SparkRun.addPushBasedShuffle(node.settings, home.resolve("service"));
    node.settings.set(
        YarnConfiguration.NM_AUX_SERVICES, "mapreduce_shuffle,spark_shuffle,spillway");
    node.settings.setInt(YarnConfiguration.NM_PMEM_MB, 3072);
    node.start();
  }

  @Test
  void sparkItsPythonWorkersAndItsMergedFilesUseFlash() throws Exception {
    Processes.run("cp", "-r", EngineJars.pyspark().resolve("jars"), home.resolve("spark"));
    List<String> settings = Lists.newArrayList(push);
    Collections.addAll(
        settings,
        "spark.yarn.jars=local:" + home + "/spark/*",
        "spark.yarn.am.extraJavaOptions=" + realm.jvmOption(),
        "spark.executor.extraJavaOptions=" + realm.jvmOption(),
        "spark.driver.extraJavaOptions=" + realm.jvmOption(),
        "spark.pyspark.python=/usr/bin/python3",
        "spark.kerberos.principal=" + realm.principal(ANN),
        "spark.kerberos.keytab=" + realm.keytab,
        "spark.executor.instances=1",
        "spark.executor.memory=600m",
        "spark.python.worker.memory=16m");
    try (Signals signals = new Signals(home);
        FileWatch flash = new FileWatch(drive.root);
        FileWatch hdds = new FileWatch(node.home)) {
      Processes.run("chmod", "a+rwx", signals.dir);
      List<String> arguments = Arrays.asList(signals.dir.toString(), "sort-secure", "push-secure");
      ProcessBuilder client = SparkRun.submitPython(cluster, settings, "cells.py", arguments);
      client.environment().put("ROWS", "20000");
      client.environment().put("SPARK_SUBMIT_OPTS", realm.jvmOption());

      assertThat(new SparkRun(client).output).doesNotContain("Lost task", "Permission denied");

      assertThat(Files.readAllLines(signals.dir.resolve("results")))
          .containsExactly("sort-secure right", "push-secure right");
      for (String files :
          Arrays.asList("/python.*/\\d+$", "shuffle_[\\d_]+\\.data", "shuffleMerged_.*\\.data")) {
        assertThat(flash.bytesOf("/" + ANN + "/.*" + files)).as(files).isGreaterThan(10_000_000);
        assertThat(hdds.bytesOf(files)).as(files).isZero();
      }
    }
  }

  @Test
  void soDoesTez() throws Exception {
    Path jars = Files.createDirectory(home.resolve("tez"));
    for (String entry : Splitter.on(':').split(Processes.hadoopClasspath())) {
      if (entry.endsWith(".jar")) {
        Files.copy(
            Paths.get(entry),
            jars.resolve(Paths.get(entry).getFileName()),
            StandardCopyOption.REPLACE_EXISTING);
      }
    }
    Processes.run("chmod", "-R", "a+rX", jars);
    String options = jobOptions();
    try (Signals signals = new Signals(home);
        FileWatch flash = new FileWatch(drive.root);
        FileWatch hdds = new FileWatch(node.home)) {
      Processes.run("chmod", "a+rwx", signals.dir);
      PrivilegedExceptionAction<Void> run =
          () -> {
            TezJob.run(
                cluster,
                signals,
                "yarn.application.classpath=" + jars + "/*:" + home + "/test-classes",
                "tez.staging-dir=/staging-of-tez",
                "tez.am.launch.cmd-opts=" + options,
                "tez.task.launch.cmd-opts=" + options,
                "tez.runtime.optimize.local.fetch=false");
            return null;
          };

      realm.login(BOB).doAs(run);

      assertThat(flash.bytesOf("/" + BOB + "/.*/file\\.out$")).isGreaterThan(10_000_000);
      assertThat(hdds.bytesOf("/file\\.out$")).isZero();
    }
  }
}
