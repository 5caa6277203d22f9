package io.spillway.demo;

import com.google.common.collect.ImmutableMap;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.spillway.settings.Setting;
import io.spillway.testing.Cli;
import io.spillway.testing.Cluster;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.FileWatch;
import io.spillway.testing.Processes;
import io.spillway.testing.Sort;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.spi.LoggingEvent;

/** Sorts more than fits on a small flash dir, on an embedded cluster, and says where it went. */
public final class Demo {
  static final int INPUT_MEGABYTES = 128;
  static final int CEILING_MEGABYTES = 96;

  private Demo() {}

  public static void main(String[] arguments) throws Exception {
    Path home = Files.createTempDirectory("spillway-demo");
    boolean sorted;
    try {
      sorted = run(home, Processes.takeStandardOutput());
    } finally {
      MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
    }
    System.exit(sorted ? 0 : 1);
  }

  static boolean run(Path home, PrintStream out) throws Exception {
    out.println("Starting HDFS and YARN. Their log is target/cluster.log.");
    try (Cluster cluster = new Cluster(home)) {
      Path flashDir = home.resolve("flash");
      Configuration settings = cluster.nodeSettings(flashDir);
      settings.set(Setting.CEILING.key, CEILING_MEGABYTES + "m");
      // Here "flash" and "hard disks" are only dirs, on whatever this machine has.
      settings.setBoolean(Setting.REQUIRE_MOUNT.key, false);
      settings.setFloat(YarnConfiguration.NM_MAX_PER_DISK_UTILIZATION_PERCENTAGE, 100);
      ClusterNode node = cluster.start(settings);

      out.printf("Sorting %d MB with %d MB of flash.%n", INPUT_MEGABYTES, CEILING_MEGABYTES);
      Sort sort = new Sort(cluster, INPUT_MEGABYTES);
      try (FileWatch flash = new FileWatch(flashDir);
          FileWatch hdds = new FileWatch(node.home)) {
        runWithProgress(sort, out);
        out.printf("%nWhere the bytes went, as seen on the disks (MB):%n");
        out.printf("  %-14s %6s %11s%n", "", "flash", "hard disks");
        ImmutableMap.of(
                "map spills",
                "_spill_",
                "map output",
                "file\\.out$",
                "reduce input",
                "/map_[0-9]+\\.out(\\.merged)?$")
            .forEach((name, regex) ->
                out.printf(
                    "  %-14s %6d %11d%n",
                    name, flash.bytesOf(regex) >> 20, hdds.bytesOf(regex) >> 20));
        out.printf("Flash held %d MB at most.%n", flash.peakBytes() >> 20);
      }
      out.printf("%nHadoop:service=NodeManager,name=Spillway (figures that are not 0):%n");
      node.figures()
          .forEach((name, value) -> {
            if (value != 0 && !name.startsWith("Volume")) {
              out.printf("  %-28s %,16d%n", name, value);
            }
          });
      boolean sorted = sort.isSorted();
      out.printf("%nThe output is %s.%n", sorted ? "sorted and complete" : "WRONG");
      // The node finishes its history as it stops.
      cluster.stopNodes();
      Path history = node.localDirs.get(1).resolve("spillway/history");
      out.printf("%n%s%n", Cli.run(0, "report", history, "-o", "target/demo-report.html"));
      return sorted;
    }
  }

  private static void runWithProgress(Sort sort, PrintStream out) throws Exception {
    AppenderSkeleton progress =
        new AppenderSkeleton() {
          @Override
          protected void append(LoggingEvent event) {
            if (event.getRenderedMessage().startsWith(" map ")) {
              out.println(" " + event.getRenderedMessage());
            }
          }

          @Override
          public void close() {}

          @Override
          public boolean requiresLayout() {
            return false;
          }
        };
    org.apache.log4j.Logger job =
        org.apache.log4j.Logger.getLogger("org.apache.hadoop.mapreduce.Job");
    job.addAppender(progress);
    try {
      sort.run();
    } finally {
      job.removeAppender(progress);
    }
  }
}
