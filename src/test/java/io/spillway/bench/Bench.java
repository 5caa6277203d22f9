package io.spillway.bench;

import com.google.common.collect.Lists;
import io.spillway.testing.Cluster;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.Processes;
import io.spillway.testing.Undo;
import io.spillway.volume.Devices;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.examples.terasort.TeraGen;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times the same jobs under several disk layouts on one embedded node. */
@Command(
    name = "bin/bench",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    description = {
      "Times jobs under each layout in turn, and prints how many times faster than the first layout each is.",
      "Without --hdd the disks are modelled, which takes root, gcc, pkg-config and libfuse3-dev."
    })
public final class Bench implements Callable<Integer> {
  @Option(
      names = "--workloads",
      split = ",",
      description = "Of ${COMPLETION-CANDIDATES}.",
      defaultValue = "terasort,spark,tez,gridmix")
  List<Workload> workloads;

  @Option(
      names = "--layouts",
      split = ",",
      description = "Of ${COMPLETION-CANDIDATES}.",
      defaultValue = "hdd,mixed,flash,mergerfs,spillway")
  List<Layout> layouts;

  @Option(names = "--rounds", description = "Every other round runs the layouts in reverse.")
  int rounds = 2;

  @Option(names = "--data-mb", description = "The size of the input.")
  int dataMb = 1024;

  @Option(names = "--threads-per-hdd", description = "Of the node that is modelled.")
  double threadsPerHdd = 6;

  @Option(names = "--flash-mb", description = "The size of the modelled flash drive.")
  int flashMb = 4096;

  @Option(
      names = "--hdd",
      paramLabel = "DIR",
      description = "A dir on a real hard disk. Repeat it for each.")
  List<Path> hdds = new ArrayList<>();

  @Option(names = "--flash", paramLabel = "DIR", description = "A dir on the real flash drive.")
  Path flash;

  @Option(
      names = "--neighbour",
      description = "First let an idle Spark application fill the flash drive.")
  boolean neighbour;

  private PrintStream out;

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    if (hdds.isEmpty() != (flash == null)) {
      System.err.println("Give both --hdd and --flash, or neither.");
      return 2;
    }
    for (Path hdd : hdds) {
      if (Devices.deviceOf(hdd) == Devices.deviceOf(flash)) {
        System.err.println(
            flash
                + " is on the filesystem of "
                + hdd
                + ", so Spillway would not use it. Give --flash a drive of its own.");
        return 2;
      }
    }
    out = Processes.takeStandardOutput();
    try (Undo undo = Undo.atExit()) {
      Path home = Files.createTempDirectory(Paths.get("target").toAbsolutePath(), "bench");
      undo.delete(home);
      Disks disks =
          flash != null
              ? Disks.real(flash, hdds, undo)
              : Disks.modelled(home, flashMb, dataMb, threadsPerHdd, undo);
      Cluster cluster =
          new Cluster(
              home,
              Lists.transform(disks.hdds, hdd -> hdd.resolve("hdfs")),
              new Configuration(false));
      undo.add(cluster::close);
      sizeTasks(cluster.conf);
      if (workloads.stream().anyMatch(Workload::readsInput)) {
        generate(cluster);
      }
      boolean allWell = true;
      for (Workload workload : workloads) {
        allWell &= compare(workload, cluster, disks, undo);
      }
      return allWell ? 0 : 1;
    }
  }

  private boolean compare(Workload workload, Cluster cluster, Disks disks, Undo undo)
      throws Exception {
    Map<Layout, Spread> speedUps = new LinkedHashMap<>();
    layouts.forEach(layout -> speedUps.put(layout, new Spread()));
    boolean allWell = true;
    for (int round = 0; round < rounds; round++) {
      Map<Layout, Double> seconds = new EnumMap<>(Layout.class);
      for (Layout layout : round % 2 == 0 ? layouts : Lists.reverse(layouts)) {
        try (Undo afterRun = undo.nested()) {
          seconds.put(layout, time(workload, layout, cluster, disks, afterRun));
        }
        allWell &= !seconds.get(layout).isNaN();
      }
      seconds.forEach(
          (layout, taken) -> speedUps.get(layout).add(seconds.get(layouts.get(0)) / taken));
    }
    speedUps.forEach((layout, spread) ->
        out.printf("%s %-8s speed against %s: %s%n", workload, layout, layouts.get(0), spread));
    return allWell;
  }

  /** Returns NaN if the job fails. */
  private double time(Workload workload, Layout layout, Cluster cluster, Disks disks, Undo undo)
      throws Exception {
    Configuration settings = layout.prepare(cluster, disks, undo);
    // Two tasks a core, and an application master.
    settings.setInt(
        YarnConfiguration.NM_PMEM_MB,
        2048 * Runtime.getRuntime().availableProcessors()
            + 1024
            + (neighbour ? Neighbour.MEMORY_MB : 0));
    workload.prepare(settings);
    ClusterNode node = cluster.start(settings);
    undo.add(cluster::stopNodes);
    undo.add(() ->
        Processes.await(
            "containers to end",
            () -> node.context.getContainers().values().stream().noneMatch(Container::isRunning)));
    FileSystem.get(cluster.conf).delete(new org.apache.hadoop.fs.Path(Workload.OUTPUT), true);
    if (neighbour) {
      Neighbour.start(cluster, disks.flash.toFile().getTotalSpace() >> 20, undo);
    }
    long bytesBefore = disks.settledHddBytes();
    AtomicLong start = new AtomicLong(System.nanoTime());
    boolean succeeded = workload.run(cluster, settings, dataMb, () -> start.set(System.nanoTime()));
    long megabytes = (disks.settledHddBytes() - bytesBefore) >> 20;
    double seconds = succeeded ? (System.nanoTime() - start.get()) / 1e9 : Double.NaN;
    out.printf(
        "  %s %-8s %s, %d MB on the hard disks%n",
        workload, layout, succeeded ? String.format("%.1f s", seconds) : "FAILED", megabytes);

    return seconds;
  }

  /** Hadoop's defaults, halved, so that each map spills twice. */
  private static void sizeTasks(Configuration conf) {
    conf.set("dfs.blocksize", "64m");
    conf.setInt("io.file.buffer.size", 128 << 10);
    conf.setInt("mapreduce.task.io.sort.mb", 50);
    conf.setInt("mapreduce.map.memory.mb", 1024);
    conf.setInt("mapreduce.reduce.memory.mb", 1024);
  }

  private void generate(Cluster cluster) throws Exception {
    Configuration conf = new Configuration(cluster.conf);
    conf.set("mapreduce.framework.name", "local");

    if (ToolRunner.run(conf, new TeraGen(), new String[] {"" + dataMb * 10_485L, Workload.INPUT})
        != 0) {
      throw new IOException("TeraGen failed: see target/cluster.log");
    }
  }
}
