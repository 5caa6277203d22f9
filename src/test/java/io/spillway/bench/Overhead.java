package io.spillway.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.io.ByteStreams;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.spillway.agent.AgentParts;
import io.spillway.nodemanager.launch.LaunchParts;
import io.spillway.protocol.Message;
import io.spillway.sizing.ModelledHistory;
import io.spillway.testing.Cli;
import io.spillway.testing.Cluster;
import io.spillway.testing.LocalService;
import io.spillway.testing.NodeProcess;
import io.spillway.testing.Processes;
import io.spillway.testing.RawClient;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Measures what Spillway costs a container and the NodeManager, each time beside stock. */
public final class Overhead {
  private static final int CONTAINERS = 200;
  private static final int IDLE_SECONDS = 40;
  private static final int IDLE_LOOK_SECONDS = 5;

  private final Path home;
  private final LocalService service;

  private Overhead(Path home, LocalService service) {
    this.home = home;
    this.service = service;
  }

  public static void main(String[] parts) throws Exception {
    Path home = Files.createTempDirectory(Paths.get("target").toAbsolutePath(), "overhead");
    try (LocalService service = new LocalService(home, home, 12, "20g")) {
      Overhead overhead = new Overhead(home, service);
      Map<String, Signals.Action> all = new LinkedHashMap<>();
      all.put("start", overhead::agentStart);
      all.put("container", overhead::allocationInContainer);
      all.put("node", overhead::allocationInNodeManager);
      all.put("crowd", overhead::crowd);
      all.put("stream", overhead::streams);
      all.put("idle", overhead::idleNode);
      all.put("scale", Scale::run);
      all.put("windows", ManyOutputs::run);
      all.put("fetch", FlashFetches::run);
      all.put("fleet", ManyNodes::run);
      all.put("report", overhead::report);
      for (String part : parts.length > 0 ? Arrays.asList(parts) : all.keySet()) {
        all.get(part).run();
      }
    } finally {
      MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  // Any real task uses all of its young generation, so garbage costs it no memory. This task is too
  // short to, unless that generation is small.
  private void agentStart() throws Exception {
    for (String young : new String[] {"-Xmn8m", "-Xmn128m"}) {
      Spread[] cpu = {new Spread(), new Spread()};
      Spread memory = new Spread();
      for (int round = 0; round < (young.equals("-Xmn8m") ? 21 : 3); round++) {
        double[] stock = task(false, 0, young);
        double[] hooked = task(true, 0, young);
        cpu[0].add(stock[0]);
        cpu[1].add(hooked[0]);
        memory.add(hooked[1] - stock[1]);
      }
      System.out.printf(
          "With %s the agent adds MB %s; CPU ms without it %s, with it %s%n",
          young, memory, cpu[0], cpu[1]);
    }
  }

  private void allocationInContainer() throws Exception {
    Spread allocation = new Spread();
    Spread life = new Spread();
    for (int round = 0; round < 3; round++) {
      double[] hooked = task(true, 5000, "-Xmn128m");
      double[] stock = task(false, 5000, "-Xmn128m");
      allocation.add(hooked[2] / stock[2]);
      life.add(hooked[3] / stock[3]);
    }
    System.out.println("Allocation in a container, time against stock: " + allocation);
    System.out.println("The same with writing, reading and deleting 1 kB: " + life);
  }

  private void allocationInNodeManager() throws IOException {
    Configuration conf = new Configuration();
    conf.set("dirs", String.join(",", service.dirs));
    LocalDirAllocator stock = new LocalDirAllocator("dirs");
    LocalDirAllocator ours = LaunchParts.allocator(stock, service);
    Spread ratio = new Spread();
    for (int round = -3; round < 7; round++) {
      double measured = (double) timeAllocations(ours, conf) / timeAllocations(stock, conf);
      if (round >= 0) {
        ratio.add(measured);
      }
    }
    System.out.println("Allocation in the NodeManager, time against stock over 13 dirs: " + ratio);
  }

  private static long timeAllocations(LocalDirAllocator allocator, Configuration conf)
      throws IOException {
    long start = System.nanoTime();
    for (int number = 0; number < 3000; number++) {
      allocator.getLocalPathForWrite("nmPrivate/app/container/file" + number, conf);
    }
    return System.nanoTime() - start;
  }

  /** One thread sends every container's request before it reads any answer. */
  private void crowd() throws IOException {
    Spread millis = new Spread();
    long heapBefore = liveHeapBytes();
    List<RawClient> clients = new ArrayList<>();
    while (clients.size() < CONTAINERS) {
      clients.add(RawClient.of(service.startContainer()));
    }
    long[] sentAt = new long[CONTAINERS];
    for (int round = -100; round < 200; round++) {
      for (int index = 0; index < CONTAINERS; index++) {
        sentAt[index] = System.nanoTime();
        clients
            .get(index)
            .send(RawClient.frame(Message.Verb.PLACE, Message.NO_VOLUME, round, 10_000));
      }
      for (int index = 0; index < CONTAINERS; index++) {
        clients.get(index).answer();
        if (round >= 0) {
          millis.add((System.nanoTime() - sentAt[index]) / 1e6);
        }
      }
    }
    System.out.printf(
        "%d containers at once: p50 %.2f ms, p99 %.2f ms; heap grew %.1f MB with 300 leases each%n",
        CONTAINERS,
        millis.percentile(50),
        millis.percentile(99),
        (liveHeapBytes() - heapBefore) / 1048576.0);
    for (RawClient client : clients) {
      client.close();
    }
  }

  private void streams() throws Exception {
    AgentParts agent = new AgentParts(service);
    for (int size : new int[] {64, 4096, 128 << 10}) {
      Spread ratio = new Spread();
      for (int round = -3; round < 15; round++) {
        File placed = agent.spill(1);
        File plain = new File(placed.getParentFile(), "plain");
        double measured;
        try (OutputStream hooked = agent.open(placed, false);
            OutputStream stock = new FileOutputStream(plain)) {
          measured = timeRatio(hooked, stock, new byte[size]);
        }
        agent.delete(placed);
        Files.delete(plain.toPath());
        if (round >= 0) {
          ratio.add(measured);
        }
      }
      System.out.println("Writes of " + size + " bytes, time against a plain stream: " + ratio);
    }
  }

  /** In short turns, so that the machine's noise falls on both alike. */
  private static double timeRatio(OutputStream first, OutputStream second, byte[] bytes)
      throws IOException {
    OutputStream[] streams = {first, second};
    long[] nanos = new long[2];
    int writes = Math.min(500, (1 << 20) / bytes.length);
    for (int turn = 0; turn < 400; turn++) {
      int which = (turn + turn / 2) % 2;
      long start = System.nanoTime();
      for (int write = 0; write < writes; write++) {
        streams[which].write(bytes, 0, bytes.length);
      }
      nanos[which] += System.nanoTime() - start;
    }
    return (double) nanos[0] / nanos[1];
  }

  /** The time of Spillway's threads, and of any process that the NodeManager has started. */
  private void idleNode() throws Exception {
    Path nodeHome = Files.createDirectories(home.resolve("idle"));
    try (SmallDrive drive = new SmallDrive(nodeHome, 256);
        Cluster cluster = new Cluster(nodeHome);
        NodeProcess node = new NodeProcess(cluster.nodeSettings(drive.root.resolve("yarn")))) {
      List<String> dirs = Lists.newArrayList(drive.root.resolve("yarn").toString());
      IntStream.range(0, 12).forEach(hdd -> dirs.add(node.home.resolve("hdd" + hdd).toString()));
      node.settings.set(YarnConfiguration.NM_LOCAL_DIRS, String.join(",", dirs));
      node.start();
      Thread.sleep(SECONDS.toMillis(IDLE_SECONDS));
      Map<String, Long> first = nanosByThread(node);
      Map<String, Long> latest = new HashMap<>(first);
      // Spare threads end, and take their times with them, so each is looked at while it lives.
      for (int second = 0; second < IDLE_SECONDS; second += IDLE_LOOK_SECONDS) {
        Thread.sleep(SECONDS.toMillis(IDLE_LOOK_SECONDS));
        latest.putAll(nanosByThread(node));
      }
      long nanos =
          latest.entrySet().stream()
              .mapToLong(each -> each.getValue() - first.getOrDefault(each.getKey(), 0L))
              .sum();
      System.out.printf(
          "An idle node with 12 hard disks: %d threads, %.2f%% of a core%n",
          nanosByThread(node).size() - 1, 100.0 * nanos / SECONDS.toNanos(IDLE_SECONDS));
    }
  }

  /** Spillway's threads by id, and one entry for the processes that have ended. */
  private static Map<String, Long> nanosByThread(NodeProcess node) throws Exception {
    String script =
        "cd /proc/$0; for task in $(grep -ls ^spillway task/*/comm);"
            + " do grep -Hso '^[0-9]*' ${task%comm}schedstat; done;"
            + " awk '{ printf \"children:%.0f\", ($16 + $17) * 1e7 }' stat";
    return Maps.transformValues(
        Splitter.on('\n')
            .withKeyValueSeparator(':')
            .split(Processes.run("bash", "-c", script, node.pid())),
        Long::parseLong);
  }

  private void report() throws Exception {
    Path histories = home.resolve("histories");
    for (int node = 0; node < 1000; node++) {
      ModelledHistory.write(histories.resolve("node" + node), node, 30);
    }
    System.out.println("A month of 1,000 modelled nodes: " + Processes.run("du", "-sh", histories));
    long start = System.nanoTime();
    String printed =
        Cli.run(
            0,
            Arrays.asList("-Xmx512m"),
            "report",
            histories,
            "--scale",
            6,
            "-o",
            "target/fleet-report.html");
    System.out.printf(
        "%s%nThe report took %.1f s in a heap of 512 MB%n",
        printed, (System.nanoTime() - start) / 1e9);
  }

  private double[] task(boolean agent, int allocations, String option) throws Exception {
    Process process =
        service
            .container(
                System.getProperty("java.home"),
                agent,
                Processes.jobClasspath(),
                option,
                AllocatingTask.class.getName(),
                String.valueOf(allocations))
            .redirectError(home.resolve("stderr").toFile())
            .start();
    String printed = new String(ByteStreams.toByteArray(process.getInputStream()), UTF_8).trim();
    return Splitter.on(' ').splitToStream(printed).mapToDouble(Double::parseDouble).toArray();
  }

  static long liveHeapBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
