package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.ObjectArrays;
import io.spillway.jobs.RowsJob;
import io.spillway.testing.Cli;
import io.spillway.testing.Cluster;
import io.spillway.testing.EngineJars;
import io.spillway.testing.FileWatch;
import io.spillway.testing.NodeProcess;
import io.spillway.testing.Processes;
import io.spillway.testing.Puppet;
import io.spillway.testing.RawApp;
import io.spillway.testing.Realm;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import io.spillway.testing.Tls;
import io.spillway.testing.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.PrivilegedExceptionAction;
import java.util.Arrays;
import java.util.Collections;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kerberos and LinuxContainerExecutor, with the NodeManager and two job users as three of the
 * system's own accounts. SPILLWAY_TEST_HADOOP_HOME may name a Hadoop whose bin/container-executor
 * and lib/native are then used. Without it a script stands in for the executor.
 */
@Timeout(300)
@Tag("slow")
final class SecureIT {
  private static final String HADOOP_HOME = System.getenv("SPILLWAY_TEST_HADOOP_HOME");
  private static final String YARN = "daemon";
  private static final String ANN = "bin";
  private static final String BOB = "sys";
  private static final String GROUP_SETTING =
      "yarn.nodemanager.linux-container-executor.group=" + YARN;
  private static final Undo UNDO = Undo.atExit();

  private static Path home;
  private static String classpath;
  private static SmallDrive drive;
  private static Realm realm;
  private static Cluster cluster;
  private static NodeProcess node;

  @BeforeAll
  static void start(@TempDir Path shared) throws Exception {
    home = shared;
    drive = UNDO.closing(new SmallDrive(home, 64));
    realm = UNDO.closing(new Realm(home, YARN, ANN, BOB));
    cluster = UNDO.closing(new Cluster(home, realm.conf));
    FileSystem.get(cluster.conf)
        .setPermission(new org.apache.hadoop.fs.Path("/"), new FsPermission("1777"));
    // The checkout and Maven's repository may be closed to other users.
    Processes.run("cp", "-r", EngineJars.hadoop("3.4.2"), home.resolve("hadoop"));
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
            + (HADOOP_HOME == null ? standIn() : realExecutor()),
        GROUP_SETTING,
        YarnConfiguration.NM_CONTAINER_LOCALIZER_JAVA_OPTS_KEY + "=-Xmx256m " + realm.jvmOption());
    Processes.run("chmod", "a+rx", home);
    Processes.run("chmod", "-R", "a+rX", home.resolve("kdc"), realm.keytab);
    Processes.run("chown", YARN + ":" + YARN, drive.root, node.home);
    node.start();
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

  @Test
  void filesOnFlashAndRescuedOnesAreTheirUsersAlone() throws Exception {
    try (RawApp ann = new RawApp(cluster, realm.login(ANN));
        RawApp bob = new RawApp(cluster, realm.login(BOB))) {
      Puppet task = new Puppet(ann, home, classpath).start();
      Path onFlash = task.write();
      Path rescued = task.write(80);

      assertThat(onFlash).startsWith(drive.root);
      assertThat(rescued).isSymbolicLink().startsWith(node.home);
      for (Path file : Arrays.asList(onFlash, rescued, rescued.toRealPath())) {
        assertThat(Files.getOwner(file).getName()).isEqualTo(ANN);
        assertThat(asNodeManager("test -r " + file + " -a ! -w " + file.getParent())).isTrue();
        assertThat(bob.run("head -c1 " + file + " || rm -f " + file)).isNotZero();
      }
      assertThat(task.finish()).isZero();
    }
  }

  @Test
  void theSweeperFreesAUsersOrphansAndFollowsNoLinkIntoAnothersFiles() throws Exception {
    try (RawApp ann = new RawApp(cluster, realm.login(ANN));
        RawApp bob = new RawApp(cluster, realm.login(BOB))) {
      Puppet task = new Puppet(ann, home, classpath).start();
      Path annsFile = task.write();
      Path bobsDir = node.localDirs.get(0).resolve("usercache/" + BOB + "/appcache/" + bob.id);
      Path store = bobsDir.resolve("spillway-v2/container_1_0001_01_000009/blockmgr-1/shuffle_1");
      String plant =
          String.join(
              " && ",
              "mkdir -p " + store + " " + bobsDir.resolveSibling(ann.id.toString()),
              "touch " + store + "/0c+shuffle_1_1_0.data+a",
              "ln -s " + annsFile + " " + store + "/0c+shuffle_1_2_0.data+b",
              "ln -s "
                  + annsFile.getParent()
                  + " "
                  + store.getParent().resolveSibling("blockmgr-2"));

      assertThat(bob.run(plant)).isZero();

      Processes.await("the sweeper", () -> Files.notExists(store));
      assertThat(task.finish()).isZero();
    }
  }

  @Test
  void mapReduceShufflesFromFlashSecurely() throws Exception {
    try (Signals signals = new Signals(home);
        FileWatch flash = new FileWatch(drive.root)) {
      runMapReduceAsAnn(signals);

      assertThat(flash.bytesOf("/" + ANN + "/.*/file\\.out$")).isGreaterThan(RowsJob.BYTES);
    }
  }

  @Test
  void mapReduceShufflesFromWindowsSecurely() throws Exception {
    try (Signals signals = new Signals(home)) {
      drive.fillFor(node);
      signals.on("held", () -> drive.emptyFor(node));

      runMapReduceAsAnn(signals, RowsJob.inSmallBlocks(signals));

      assertThat(node.figures().get("WindowServedBytes")).isGreaterThan(500_000);
      assertThat(Files.getPosixFilePermissions(drive.windows()))
          .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    } finally {
      drive.emptyFor(node);
    }
  }

  @Test
  void statusReadsTheNodeOverHttpsWithSpnego() throws Exception {
    try (NodeProcess guarded =
        new NodeProcess(cluster.nodeSettings(home.resolve("no-drive/yarn")))) {
      Tls.addKeysTo(guarded);
      guarded.options.add(realm.jvmOption());
      Cluster.set(
          guarded.settings,
          "yarn.http.policy=HTTPS_ONLY",
          // So that it leaves the cluster when it stops.
          YarnConfiguration.NM_RECOVERY_SUPERVISED + "=false",
          "hadoop.http.filter.initializers=org.apache.hadoop.security.AuthenticationFilterInitializer",
          "hadoop.http.authentication.type=kerberos",
          "hadoop.http.authentication.kerberos.principal=" + realm.principal("HTTP/localhost"),
          "hadoop.http.authentication.kerberos.keytab=" + realm.keytab);
      guarded.start();
      ProcessBuilder status =
          Cli.process(guarded.confDir, Arrays.asList(realm.jvmOption()), "status");

      assertThat(Cli.run(3, status)).contains("Could not read https://localhost:", "kinit");

      status.environment().put("KRB5PRINCIPAL", realm.principal(ANN));
      status.environment().put("KRB5KEYTAB", realm.keytab.toString());
      assertThat(Cli.run(1, status)).containsPattern("no-drive/yarn +flash +absent");
      guarded.stop();
    }
  }

  private static void runMapReduceAsAnn(Signals signals, String... more) throws Exception {
    assumeTrue(HADOOP_HOME != null, "secure shuffle takes Hadoop's native library");
    String options =
        "-Xmx256m -Djava.library.path="
            + home.resolve("native")
            + " "
            + realm.jvmOption()
            + " "
            + String.join(" ", Processes.jvmOptions());
    String[] settings = {
      "mapreduce.application.classpath=" + classpath,
      "yarn.application.classpath=" + classpath,
      "yarn.app.mapreduce.am.staging-dir=/staging",
      "yarn.app.mapreduce.am.command-opts=" + options,
      "mapreduce.map.java.opts=" + options,
      "mapreduce.reduce.java.opts=" + options
    };
    Processes.run("chmod", "a+rwx", signals.dir);
    PrivilegedExceptionAction<Long> run =
        () -> {
          try (RowsJob job =
              new RowsJob(cluster, signals, ObjectArrays.concat(settings, more, String.class))) {
            return job.awaitRightRows();
          }
        };
    assertThat(realm.login(ANN).doAs(run)).isZero();
  }

  private static boolean asNodeManager(String command) throws Exception {
    return new ProcessBuilder(
                "setpriv",
                "--reuid=" + YARN,
                "--regid=" + YARN,
                "--clear-groups",
                "sh",
                "-c",
                command)
            .start()
            .waitFor()
        == 0;
  }

  // The script cannot be setuid, so the NodeManager may change its user, and may still not pass
  // over any mode.
  private static Path standIn() throws IOException {
    Collections.addAll(node.launcher, "--inh-caps=+setuid", "--ambient-caps=+setuid");
    return Files.copy(
        Paths.get("src/test/sh/container-executor"), home.resolve("container-executor"));
  }

  // It runs only if no dir above its settings is open to others, as the temporary dir is.
  private static Path realExecutor() throws Exception {
    Path dir = Files.createTempDirectory(Paths.get("target").toAbsolutePath(), "executor");
    UNDO.delete(dir);
    Files.write(
        Files.createDirectories(dir.resolve("etc/hadoop")).resolve("container-executor.cfg"),
        Arrays.asList(GROUP_SETTING, "banned.users=root", "min.user.id=2"));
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
