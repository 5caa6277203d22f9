package io.spillway.testing;

import static java.util.stream.Collectors.joining;

import io.spillway.settings.Setting;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/**
 * MiniYARNCluster with HDFS. Its NodeManagers are started here, since each needs dirs of its own,
 * and get Spillway from conf/yarn-site.xml as an operator's would.
 */
public final class Cluster implements AutoCloseable {
  public final Configuration conf = new YarnConfiguration();
  public final Path home;
  private final MiniDFSCluster hdfs;
  private final MiniYARNCluster yarn;
  private int nodesPlanned;
  private final List<NodeManager> nodes = new ArrayList<>();

  public Cluster(Path home) throws Exception {
    this(home, new Configuration(false));
  }

  public Cluster(Path home, Configuration more) throws Exception {
    this(home, Arrays.asList(home.resolve("data")), more);
  }

  public Cluster(Path home, List<Path> hdfsDirs, Configuration more) throws Exception {
    this.home = home;
    more.forEach(entry -> conf.set(entry.getKey(), entry.getValue()));
    DefaultMetricsSystem.setMiniClusterMode(true);
    DefaultMetricsSystem.initialize("NodeManager");
    conf.set("hadoop.tmp.dir", home.resolve("tmp").toString());
    conf.set("mapreduce.jobtracker.staging.root.dir", home.resolve("staging").toString());
    conf.set("dfs.replication", "1");
    conf.set("dfs.datanode.data.dir", hdfsDirs.stream().map(Path::toString).collect(joining(",")));
    conf.setInt("dfs.datanode.scan.period.hours", -1);
    hdfs =
        new MiniDFSCluster.Builder(conf, home.resolve("hdfs").toFile())
            .manageDataDfsDirs(false)
            .build();
    conf.set("net.topology.node.switch.mapping.impl", "org.apache.hadoop.net.ScriptBasedMapping");
    configureJobs();
    yarn = new MiniYARNCluster(home.getFileName().toString(), 0, 1, 1);
    yarn.init(conf);
    yarn.start();

    yarn.getConfig().forEach(entry -> conf.set(entry.getKey(), entry.getValue()));
    // Jobs would add this JVM's classpath to their own, and so not run the agent's jar.
    conf.setBoolean(YarnConfiguration.IS_MINI_YARN_CLUSTER, false);
  }

  /** Sets each "key=value". */
  public static void set(Configuration conf, String... settings) {
    for (String setting : settings) {
      int equals = setting.indexOf('=');
      conf.set(setting.substring(0, equals), setting.substring(equals + 1));
    }
  }

  /** The settings of a new node with two hard disks and this flash dir, which may be null. */
  public Configuration nodeSettings(Path flash) {
    Path node = home.resolve("node" + nodesPlanned++);
    Configuration settings = new YarnConfiguration(conf);
    Configuration fragment = new Configuration(false);
    fragment.addResource(new org.apache.hadoop.fs.Path(new File("conf/yarn-site.xml").toURI()));
    fragment.forEach(entry -> settings.set(entry.getKey(), entry.getValue()));
    String hdds = node.resolve("hdd1") + "," + node.resolve("hdd2");
    settings.set(YarnConfiguration.NM_LOCAL_DIRS, flash == null ? hdds : flash + "," + hdds);
    settings.set(Setting.FLASH_DIRS.key, flash == null ? "" : flash.toString());
    settings.set(YarnConfiguration.NM_LOG_DIRS, node.resolve("logs").toString());
    settings.set(YarnConfiguration.NM_ADDRESS, "localhost:0");
    settings.set(YarnConfiguration.NM_LOCALIZER_ADDRESS, "localhost:0");
    settings.set(YarnConfiguration.NM_WEBAPP_ADDRESS, "localhost:0");
    settings.set(YarnConfiguration.NM_BIND_HOST, "localhost");
    settings.setInt("mapreduce.shuffle.port", 0);
    settings.setInt(YarnConfiguration.NM_PROCESS_KILL_WAIT_MS, 1000);
    // A node that still has logs to delete takes 10 seconds longer to stop.
    settings.setInt(YarnConfiguration.NM_LOG_RETAIN_SECONDS, 0);
    settings.setInt(YarnConfiguration.NM_PMEM_MB, 1536);
    settings.setBoolean(YarnConfiguration.NM_PMEM_CHECK_ENABLED, false);
    settings.setBoolean(YarnConfiguration.NM_VMEM_CHECK_ENABLED, false);

    return settings;
  }

  public ClusterNode start(Configuration settings) throws Exception {
    NodeManager node = new NodeManager();
    nodes.add(node);
    node.init(settings);
    node.start();
    Processes.await(
        "the node to register",
        () ->
            yarn.getResourceManager()
                .getRMContext()
                .getRMNodes()
                .containsKey(node.getNMContext().getNodeId()));
    return new ClusterNode(node);
  }

  /** Writes the settings where a client in another process can read them. */
  public Path writeConfDir() throws IOException {
    Path dir = Files.createDirectories(home.resolve("conf"));
    for (String file : new String[] {"core-site.xml", "yarn-site.xml", "mapred-site.xml"}) {
      try (OutputStream out = Files.newOutputStream(dir.resolve(file))) {
        conf.writeXml(out);
      }
    }
    return dir;
  }

  RMAppAttempt attemptOf(ApplicationId app) {
    return yarn.getResourceManager().getRMContext().getRMApps().get(app).getCurrentAppAttempt();
  }

  public FinalApplicationStatus awaitEnd(ApplicationId id) throws InterruptedException {
    RMApp app = yarn.getResourceManager().getRMContext().getRMApps().get(id);
    while (!EnumSet.of(RMAppState.FINISHED, RMAppState.FAILED, RMAppState.KILLED)
        .contains(app.getState())) {
      Thread.sleep(50);
    }
    return app.getFinalApplicationStatus();
  }

  public void preempt(ContainerId container) {
    CapacityScheduler scheduler =
        (CapacityScheduler) yarn.getResourceManager().getResourceScheduler();
    scheduler.killContainer(scheduler.getRMContainer(container));
  }

  public void stopNodes() {
    nodes.forEach(NodeManager::stop);
  }

  @Override
  public void close() {
    stopNodes();
    yarn.stop();
    hdfs.shutdown();
  }

  private void configureJobs() {
    String options = "-Xmx256m " + String.join(" ", Processes.jvmOptions());

    conf.setInt(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 100);
    conf.setInt(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB, 512);
    conf.setFloat("yarn.scheduler.capacity.maximum-am-resource-percent", 0.4f);
    conf.set(YarnConfiguration.YARN_APPLICATION_CLASSPATH, Processes.jobClasspath());
    conf.set("mapreduce.application.classpath", Processes.jobClasspath());
    conf.set("mapreduce.framework.name", "yarn");
    conf.setInt("mapreduce.client.completion.pollinterval", 200);
    conf.setInt("mapreduce.client.progressmonitor.pollinterval", 200);
    conf.setInt("mapreduce.job.reduce.slowstart.completedmaps", 1);
    conf.setInt("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", 100);
    conf.setInt("yarn.app.mapreduce.am.resource.mb", 512);
    conf.set("yarn.app.mapreduce.am.command-opts", options + " " + Processes.UNVERIFIED);

    for (String task : new String[] {"map", "reduce"}) {
      conf.setInt("mapreduce." + task + ".memory.mb", 512);
      conf.set("mapreduce." + task + ".java.opts", options);
      conf.setBoolean("mapreduce." + task + ".speculative", false);
    }
  }
}
