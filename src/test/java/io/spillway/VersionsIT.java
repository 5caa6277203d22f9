package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.spillway.jobs.RowsJob;
import io.spillway.testing.EngineJars;
import io.spillway.testing.FileWatch;
import io.spillway.testing.NodeProcess;
import io.spillway.testing.OnOneCluster;
import io.spillway.testing.Processes;
import io.spillway.testing.Puppet;
import io.spillway.testing.RawApp;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The shipped jar in the NodeManager daemon of each Hadoop, under MapReduce of each. HDFS and the
 * ResourceManager, which Spillway never meets, are the build's own version.
 */
@Timeout(400)
@Tag("slow")
final class VersionsIT extends OnOneCluster {
  /** The node's Hadoop and Java, then the job's. CI runs the first three, and bin/matrix all. */
  private static final String[] MATRIX = {
    "2.10.2 8 2.10.2 8",
    "3.5.0 25 3.5.0 25",
    "3.5.0 17 2.10.2 8",
    "3.3.6 8 3.3.6 8",
    "3.3.6 11 3.3.6 11",
    "3.4.2 8 3.4.2 8",
    "3.4.2 11 3.4.2 11",
    "3.4.2 17 3.4.2 17",
    "3.5.0 17 3.5.0 17",
    "3.3.6 8 3.5.0 17",
  };

  static Stream<Arguments> matrix() {
    return Arrays.stream(MATRIX)
        .limit(Boolean.getBoolean("spillway.matrix") ? MATRIX.length : 3)
        .map(row -> Arguments.of(Splitter.on(' ').splitToList(row).toArray()));
  }

  @ParameterizedTest(name = "Hadoop {0} on Java {1}, with a job of Hadoop {2} on Java {3}")
  @MethodSource("matrix")
  void spillsGoToFlashAndAreRescuedFromIt(
      String hadoop, int java, String jobHadoop, int jobJava, @TempDir Path home) throws Exception {
    String jobJavaHome = Processes.javaHome(jobJava);
    String classpath =
        EngineJars.hadoop(jobHadoop) + "/*:" + new File("target/test-classes").getAbsolutePath();
    try (SmallDrive drive = new SmallDrive(home, 64);
        Signals signals = new Signals(home);
        NodeProcess node = new NodeProcess(cluster.nodeSettings(drive.root.resolve("yarn")))) {
      node.hadoop = EngineJars.hadoop(hadoop) + "/*";
      node.javaHome = Processes.javaHome(java);
      node.settings.set(YarnConfiguration.NM_ADMIN_USER_ENV, "JAVA_HOME=" + jobJavaHome);
      node.settings.setBoolean(YarnConfiguration.NM_RECOVERY_SUPERVISED, false);
      node.start();
      try (FileWatch flash = new FileWatch(drive.root);
          FileWatch hdds = new FileWatch(node.home);
          RowsJob job =
              new RowsJob(
                  cluster,
                  signals,
                  // It would put a word in the command that only Hadoop 3.4 and later replace.
                  "mapreduce.jvm.add-opens-as-default=false",
                  // This JVM's client names RPC classes in the job's settings, which Hadoop 2 finds
                  // only on this JVM's classpath.
                  YarnConfiguration.IS_MINI_YARN_CLUSTER + "=" + jobHadoop.startsWith("2."),
                  "mapreduce.application.classpath=" + classpath,
                  "yarn.application.classpath=" + classpath)) {
        assertThat(job.awaitRightRows()).isZero();

        assertThat(flash.bytesOf("/file\\.out$")).isGreaterThan(RowsJob.BYTES);
        assertThat(hdds.bytesOf("_spill_|/file\\.out|/map_")).isZero();
      }
      try (RawApp app = new RawApp(cluster)) {
        Puppet task = new Puppet(app, home, classpath, jobJavaHome);

        assertThat(task.start().order("dirs")).contains("/hdd1/").doesNotContain("/flash/");
        assertThat(task.write(80)).isSymbolicLink().startsWith(node.home);
        assertThat(task.finish()).isZero();
      }
      drive.takeInodes(0);
      Processes.await(
          "YARN to call the drive full", () -> node.log().contains("Spillway: it has next to no"));
      node.awaitEmptyDisks();
      assertThat(node.figures())
          .containsEntry("HooksFailed", 0L)
          .containsEntry("InternalErrors", 0L)
          .containsEntry("FlashReservedBytes", 0L);
      node.stop();
    }
  }
}
