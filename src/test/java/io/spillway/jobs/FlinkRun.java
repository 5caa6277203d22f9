package io.spillway.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.spillway.testing.Cluster;
import io.spillway.testing.EngineJars;
import io.spillway.testing.Processes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;

/** Runs a class of the test tree as a Flink application on YARN, through Flink's own client. */
public final class FlinkRun {
  private static final Pattern APPLICATION = Pattern.compile("application_\\d+_\\d+");

  private FlinkRun() {}

  public static boolean succeeds(
      Cluster cluster, List<String> more, Class<?> main, List<String> arguments) throws Exception {
    Path lib = EngineJars.flink();
    boolean flink1 = EngineJars.FLINK.startsWith("1.");
    Path confDir = cluster.writeConfDir();
    Files.write(
        confDir.resolve(flink1 ? "flink-conf.yaml" : "config.yaml"),
        Arrays.asList("parallelism.default: 2"));
    Files.copy(
        Paths.get("src/test/resources/flink-log4j.properties"),
        confDir.resolve("log4j.properties"),
        StandardCopyOption.REPLACE_EXISTING);
    List<String> settings =
        Lists.newArrayList(
            "jobmanager.memory.process.size=1024m",
            "taskmanager.memory.process.size=1024m",
            "jobmanager.bind-host=localhost",
            "rest.bind-address=localhost",
            "taskmanager.bind-host=localhost",
            "taskmanager.host=localhost",
            "flink.yarn.application.classpath=" + confDir + ":" + Processes.jobClasspath(),
            "containerized.master.env.HADOOP_CONF_DIR=" + confDir,
            "containerized.master.env.JAVA_HOME=" + EngineJars.javaFor(lib),
            "containerized.taskmanager.env.JAVA_HOME=" + EngineJars.javaFor(lib),
            "slot.request.timeout=40000",
            "yarn.heartbeat.container-request-interval=100",
            "env.java.opts.all="
                + String.join(" ", Processes.jvmOptions())
                + " --add-opens=java.base/java.util.concurrent=ALL-UNNAMED --add-opens=java.base/java.time=ALL-UNNAMED");
    if (EngineJars.FLINK.startsWith("1.17")) {
      // It does not run on Java 17.
      settings.add(
          "yarn.container-start-command-template="
              + Processes.javaHome(11)
              + "/bin/java %jvmmem% %jvmopts% %logging% %class% %args% %redirects%");
    }
    settings.addAll(more);
    List<Object> command =
        Lists.newArrayList(
            "env",
            "FLINK_CONF_DIR=" + confDir,
            "FLINK_LIB_DIR=" + lib,
            "HADOOP_CONF_DIR=" + confDir,
            EngineJars.javaFor(lib) + "/bin/java");
    command.addAll(Processes.jvmOptions());
    Collections.addAll(
        command,
        "-Dlog4j.configurationFile=" + confDir.resolve("log4j.properties"),
        "-Dlog.file=/dev/stdout",
        "-cp",
        lib + "/*:" + confDir + ":" + Processes.hadoopClasspath(),
        "org.apache.flink.client.cli.CliFrontend",
        flink1 ? "run-application" : "run",
        "-t",
        "yarn-application");
    settings.forEach(setting -> command.add("-D" + setting));
    Collections.addAll(command, "-c", main.getName(), Processes.jobJar(cluster.home));
    command.addAll(arguments);
    String said = Processes.run(command.toArray());
    Matcher id = APPLICATION.matcher(said);
    assertThat(id.find()).as(said).isTrue();
    return cluster.awaitEnd(ApplicationId.fromString(id.group()))
        == FinalApplicationStatus.SUCCEEDED;
  }
}
