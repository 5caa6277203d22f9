package io.spillway.sizing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.spillway.testing.Cli;
import io.spillway.testing.Cluster;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.FileWatch;
import io.spillway.testing.SmallDrive;
import io.spillway.testing.Sort;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
@Tag("slow")
final class PredictionIT {

  private static final int MEGABYTES = 32;

  @Test
  void aNodeWithoutFlashPredictsTheShareThatARealDriveThenTakes(@TempDir Path home)
      throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 48);
        Cluster cluster = new Cluster(home)) {
      ClusterNode observer = cluster.start(cluster.nodeSettings(null));
      try (FileWatch disks = new FileWatch(observer.home)) {
        new Sort(cluster, MEGABYTES).run();
        assertThat(disks.bytesOf("/spillway-v1/")).isZero();
        assertThat(observer.figures())
            .containsEntry("SpilledAllocations", 0L)
            .containsEntry("HooksFailed", 0L);
      }
      cluster.stopNodes();
      double gigabytes = drive.root.toFile().getTotalSpace() / 1e9;
      JsonNode report =
          new ObjectMapper()
              .readTree(
                  Cli.run(
                      0,
                      "report",
                      observer.localDirs.get(0),
                      "--json",
                      "--drive-gb",
                      gigabytes,
                      "-o",
                      home.resolve("page.html")));

      ClusterNode node = cluster.start(cluster.nodeSettings(drive.root.resolve("yarn")));
      try (FileWatch flash = new FileWatch(drive.root);
          FileWatch hdds = new FileWatch(node.home)) {
        new Sort(cluster, MEGABYTES).run();

        double real =
            (double) flash.bytesOf(Sort.TASK_FILES)
                / (flash.bytesOf(Sort.TASK_FILES) + hdds.bytesOf(Sort.TASK_FILES));
        double predicted = report.at("/drives/0/flashShare").asDouble();
        System.out.printf("Share on flash: predicted %.3f, real %.3f%n", predicted, real);
        assertThat(real).as("the drive overflows").isBetween(0.3, 0.95);
        assertThat(predicted).isBetween(real - 0.1, real + 0.1);
        assertThat(report.at("/temporaryBytes/max").asDouble() / (MEGABYTES << 20))
            .isBetween(1.0, 2.5);
      }
    }
  }
}
