package io.spillway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;

/**
 * Kerberos and LinuxContainerExecutor, with the NodeManager and two job users as three of the
 * system's own accounts. SPILLWAY_TEST_HADOOP_HOME may name a Hadoop whose bin/container-executor
 * and lib/native are then used. Without it a script stands in for the executor.
 */
public abstract class OnSecureNode {
  protected static final String HADOOP_HOME = System.getenv("SPILLWAY_TEST_HADOOP_HOME");
  protected static final String YARN = "daemon";
  protected static final String ANN = "bin";
  protected static final String BOB = "sys";
  private static final String GROUP_SETTING =
      "yarn.nodemanager.linux-container-executor.group=" + YARN;
  protected static final Undo UNDO = Undo.atExit();

  protected static Path home;
  protected static String classpath;
  protected static SmallDrive drive;
  protected static Realm realm;
  protected static Cluster cluster;
  protected static NodeProcess node;

  /** The caller starts the node. */
  protected static void prepare(Path shared, int driveMegabytes, String... executorSettings)
      throws Exception {
    home = shared;
    drive = UNDO.closing(new SmallDrive(home, driveMegabytes));
    realm = UNDO.closing(new Realm(home, YARN, ANN, BOB));
    cluster = UNDO.closing(new Cluster(home, realm.conf));
    FileSystem.get(cluster.conf)
        .setPermission(new org.apache.hadoop.fs.Path("/"), new FsPermission("1777"));
    // The checkout and Maven's repository may be closed to other users.
    Processes.run("cp", "-r", EngineJars.hadoop("3.4.3"), home.resolve("hadoop"));
    Processes.run("cp", "-r", "target/test-classes", "target/spillway.jar", home);
    classpath = home + "/hadoop/*:" + home + "/test-classes";
    node = UNDO.closing(new NodeProcess(cluster.nodeSettings(drive.root.resolve("yarn"))));
    node.hadoop = home + "/hadoop/*";
    node.plugin = home.resolve("spillway.jar");
    node.settings.setInt(YarnConfiguration.NM_LOG_RETAIN_SECONDS, 3600);
    node.options.add(realm.jvmOption());
    Collections.addAll(
        node.launcher, "setpriv", "--reuid=" + YARN, "--regid=" + YARN, "--clear-groups");
    Cluster.set(
        node.settings,
        YarnConfiguration.NM_CONTAINER_EXECUTOR + "=" + LinuxContainerExecutor.class.getName(),
        YarnConfiguration.NM_LINUX_CONTAINER_EXECUTOR_PATH
            + "="
            + (HADOOP_HOME == null ? standIn() : realExecutor(executorSettings)),
        GROUP_SETTING,
        YarnConfiguration.NM_CONTAINER_LOCALIZER_JAVA_OPTS_KEY + "=-Xmx256m " + realm.jvmOption());
    Processes.run("chmod", "a+rx", home);
    Processes.run("chmod", "-R", "a+rX", home.resolve("kdc"), realm.keytab);
    Processes.run("chown", YARN + ":" + YARN, drive.root, node.home);
  }

  @AfterAll
  static void stop() {
    UNDO.close();
  }

  @AfterEach
  void nothingIsLeft() throws Exception {
    node.awaitEmptyDisks();
    assertThat(node.figures())
        .containsEntry("InternalErrors", 0L)
        .containsEntry("HooksFailed", 0L)
        .containsEntry("FlashReservedBytes", 0L);
  }

  /** What the JVMs of a job need on this node. */
  protected static String jobOptions() {
    return "-Xmx256m -Djava.library.path="
        + home.resolve("native")
        + " "
        + realm.jvmOption()
        + " "
        + String.join(" ", Processes.jvmOptions());
  }

  // The script cannot be setuid, so the NodeManager may change its user, and may still not pass
  // over any mode.
  private static Path standIn() throws IOException {
    Collections.addAll(node.launcher, "--inh-caps=+setuid", "--ambient-caps=+setuid");
    return Files.copy(
        Paths.get("src/test/sh/container-executor"), home.resolve("container-executor"));
  }

  // It runs only if no dir above its settings is open to others, as the temporary dir is.
  private static Path realExecutor(String... settings) throws Exception {
    Path dir = Files.createTempDirectory(Paths.get("target").toAbsolutePath(), "executor");
    UNDO.delete(dir);
    Files.write(
        Files.createDirectories(dir.resolve("etc/hadoop")).resolve("container-executor.cfg"),
        Iterables.concat(
            Arrays.asList(GROUP_SETTING, "banned.users=root", "min.user.id=2"),
            Arrays.asList(settings)));
    Path executor = dir.resolve("bin/container-executor");
    Processes.run(
        "install",
        "-D",
        "-g",
        YARN,
        "-m",
        "6050",
        HADOOP_HOME + "/bin/container-executor",
        executor);
    Processes.run("chmod", "755", dir);
    Processes.run("cp", "-r", HADOOP_HOME + "/lib/native", home);
    node.options.add("-Djava.library.path=" + home.resolve("native"));
    return executor;
  }
}
