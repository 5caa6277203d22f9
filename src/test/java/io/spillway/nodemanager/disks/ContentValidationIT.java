package io.spillway.nodemanager.disks;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.store.Stamp;
import io.spillway.testing.EngineJars;
import io.spillway.testing.Processes;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hadoop 3.5 can be told to fail a local dir in which any file cannot be read. */
@Tag("slow")
final class ContentValidationIT {
  /** Prints the good dirs with and without Spillway. Arguments: the local dirs. */
  public static final class Node {
    private Node() {}

    public static void main(String[] dirs) throws Exception {
      Configuration conf = new YarnConfiguration();
      conf.setStrings(YarnConfiguration.NM_LOCAL_DIRS, dirs);
      conf.setFloat(YarnConfiguration.NM_MAX_PER_DISK_UTILIZATION_PERCENTAGE, 100);
      LocalDirsHandlerService handler = new LocalDirsHandlerService();
      handler.init(conf);
      System.out.println("stock " + handler.getLocalDirs());
      new YarnDirs(handler).attach(stock -> stock);
      handler.checkDirs();
      System.out.println("ours " + handler.getLocalDirs());
    }
  }

  @Test
  void aLinkToALostDriveFailsNoHardDisk(@TempDir Path home) throws Exception {
    Path ours = Files.createDirectory(home.resolve("ours"));
    Path others = Files.createDirectory(home.resolve("others"));
    Files.createSymbolicLink(ours.resolve("file.out"), home.resolve("gone" + new Stamp("a", 1, 1)));
    Files.createSymbolicLink(others.resolve("file.out"), home.resolve("gone"));
    Configuration site = new Configuration(false);
    site.set(YarnConfiguration.NM_LOG_DIRS, home.resolve("logs").toString());
    site.setBoolean(
        "yarn.nodemanager.disk-health-checker.working-dir-content-accessibility-validation.enabled",
        true);
    try (OutputStream out = Files.newOutputStream(home.resolve("yarn-site.xml"))) {
      site.writeXml(out);
    }

    String printed =
        Processes.run(
            System.getProperty("java.home") + "/bin/java",
            "-cp",
            home + ":" + EngineJars.hadoop("3.5.0") + "/*:target/spillway.jar:target/test-classes",
            Node.class.getName(),
            ours,
            others);

    assertThat(printed).contains("stock []", "ours [" + ours + "]");
  }
}
