package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.ObjectArrays;
import io.spillway.jobs.RowsJob;
import io.spillway.testing.FileWatch;
import io.spillway.testing.OnSecureNode;
import io.spillway.testing.Processes;
import io.spillway.testing.Puppet;
import io.spillway.testing.RawApp;
import io.spillway.testing.Signals;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.PrivilegedExceptionAction;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Files, sweeps and MapReduce on a secure node. */
@Timeout(300)
@Tag("slow")
final class SecureIT extends OnSecureNode {
  @BeforeAll
  static void start(@TempDir Path shared) throws Exception {
    prepare(shared, 64);
    node.start();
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

  private static void runMapReduceAsAnn(Signals signals, String... more) throws Exception {
    assumeTrue(HADOOP_HOME != null, "secure shuffle takes Hadoop's native library");
    String options = jobOptions();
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
}
