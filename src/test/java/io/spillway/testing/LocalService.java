package io.spillway.testing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toList;

import com.google.common.util.concurrent.Uninterruptibles;
import io.spillway.endpoint.Endpoint;
import io.spillway.endpoint.Identity;
import io.spillway.metrics.Metrics;
import io.spillway.metrics.Publisher;
import io.spillway.nodemanager.launch.LaunchParts;
import io.spillway.placement.Ceiling;
import io.spillway.placement.Ledger;
import io.spillway.placement.Role;
import io.spillway.protocol.Ticket;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Setting;
import io.spillway.settings.Settings;
import io.spillway.volume.Probe;
import io.spillway.window.ReadAhead;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.metrics2.AbstractMetric;
import org.apache.hadoop.metrics2.impl.MetricsCollectorImpl;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The real ledger, probes and endpoint, without YARN, for one application. */
public final class LocalService implements AutoCloseable {
  public static final String APP = "application_1_0001";

  public final Metrics metrics = new Metrics();
  public volatile Ledger ledger;
  public volatile ReadAhead readAhead;

  /** The flash dir, then the hard disks. */
  public final List<String> dirs = new ArrayList<>();

  public final List<String> appDirs = new ArrayList<>();
  private final Path home;
  private final Identity identity;
  private final Thread prober = new Thread(this::probeUntilClosed, "prober");
  private Endpoint endpoint;
  private final List<String> containers = new ArrayList<>();
  private final Settings settings;

  private volatile boolean closed;

  /** Starts a service with this ceiling, its hard disks under {@code home}, and any flash. */
  public LocalService(Path home, Path flash, int hdds, String ceiling) throws IOException {
    this.home = home;
    if (flash != null) {
      dirs.add(flash.resolve("yarn").toString());
    }
    for (int hdd = 1; hdd <= hdds; hdd++) {
      dirs.add(home.resolve("hdd" + hdd).toString());
    }
    Configuration conf = new Configuration(false);
    conf.set(YarnConfiguration.NM_LOCAL_DIRS, String.join(",", dirs));
    conf.set(Setting.FLASH_DIRS.key, flash == null ? "" : dirs.get(0));
    conf.setBoolean(Setting.REQUIRE_MOUNT.key, false);
    conf.set(Setting.CEILING.key, ceiling);
    conf.set(
        YarnConfiguration.NM_MAX_PER_DISK_UTILIZATION_PERCENTAGE, ceiling.isEmpty() ? "90" : "100");
    settings = new Settings(conf);
    for (LocalDir dir : settings.localDirs) {
      appDirs.add(Files.createDirectories(Paths.get(dir.appDir("user", APP))).toString());
    }
    startLedger();
    prober.start();
    identity = Identity.fresh(dirs);
    endpoint = new Endpoint(identity, ledger, readAhead, metrics);
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  public Ticket startContainer() {
    return startContainer(APP);
  }

  public Ticket startContainer(String app) {
    String id = String.format("container_1_0001_01_%06d", containers.size() + 1);
    containers.add(id);
    ledger.containerStarted(app, "user", id, Role.TASK);
    return new Ticket(endpoint.port(), id, identity.secretOf(id), appDirs, settings.flashVolumes());
  }

  /** A JVM with the environment of a new container, and with the agent if asked. */
  public ProcessBuilder container(String javaHome, boolean agent, String classpath, String... main)
      throws Exception {
    Ticket ticket = startContainer();
    Path workDir = Files.createDirectories(home.resolve(ticket.containerId));
    Credentials credentials = new Credentials();
    credentials.addSecretKey(new Text(Ticket.ALIAS), ticket.toBytes());
    Path tokens = workDir.resolve("container_tokens");
    try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(tokens))) {
      credentials.writeTokenStorageToStream(out);
    }
    List<String> command = new ArrayList<>();
    if (agent) {
      Collections.addAll(command, "/bin/sh", LaunchParts.publishAgent(dirs.get(1)));
    }
    Collections.addAll(command, javaHome + "/bin/java", "-Xmx700m");
    command.addAll(Processes.jvmOptions());
    command.addAll(Arrays.asList("-cp", classpath));
    command.addAll(Arrays.asList(main));
    ProcessBuilder builder = new ProcessBuilder(command).directory(workDir.toFile());
    builder.environment().put("HADOOP_TOKEN_FILE_LOCATION", tokens.toString());
    builder.environment().putAll(environmentOf(ticket));
    builder.environment().put("CONTAINER_ID", ticket.containerId);
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    return builder;
  }

  /** The variables that name a container's dirs, as a NodeManager with Spillway sets them. */
  public Map<String, String> environmentOf(Ticket ticket) throws IOException {
    int flash = Long.bitCount(ticket.flash);
    Map<String, String> environment = new HashMap<>();
    environment.put(Ticket.FLASH_DIRS, String.join(",", appDirs.subList(0, flash)));
    environment.put("LOCAL_DIRS", String.join(",", appDirs.subList(flash, appDirs.size())));
    environment.put(
        "LOG_DIRS", Files.createDirectories(home.resolve("logs/" + ticket.containerId)).toString());
    return environment;
  }

  /** A figure of the node's, as metrics2 would publish it. */
  public long metric(String name) {
    MetricsCollectorImpl collector = new MetricsCollectorImpl();
    new Publisher(metrics, dirs, ledger::status).getMetrics(collector, true);
    for (AbstractMetric metric : collector.getRecords().get(0).metrics()) {
      if (metric.name().equals(name)) {
        return metric.value().longValue();
      }
    }
    throw new IllegalArgumentException(name);
  }

  /** The real files in the application's dir on these volumes. */
  public Set<Path> filesOn(int... volumes) {
    Set<Path> files = new TreeSet<>();
    for (int volume : volumes) {
      files.addAll(FileWatch.filesUnder(Paths.get(appDirs.get(volume))).keySet());
    }
    return files;
  }

  public Ceiling flashCeiling() {
    return settings.localDirs.get(0).ceiling;
  }

  public void endApplication() {
    containers.forEach(ledger::containerEnded);
    ledger.applicationEnded(APP);
  }

  public void stopEndpoint() throws IOException {
    identity.store(home.resolve("identity"), endpoint.port());
    endpoint.close();
    readAhead.close();
  }

  /** Starts again as a NodeManager does: with its containers, and with no memory of any lease. */
  public void restart() throws IOException {
    startLedger();
    containers.forEach(id -> ledger.containerStarted(APP, "user", id, Role.TASK));
    endpoint =
        new Endpoint(Identity.load(home.resolve("identity"), dirs), ledger, readAhead, metrics);
  }

  @Override
  public void close() throws IOException {
    closed = true;
    Uninterruptibles.joinUninterruptibly(prober);
    endpoint.close();
    readAhead.close();
  }

  private void startLedger() {
    List<Ceiling> ceilings = settings.localDirs.stream().map(dir -> dir.ceiling).collect(toList());
    ledger = new Ledger(ceilings, settings.flashVolumes(), metrics, System::nanoTime);
    readAhead = new ReadAhead(settings.localDirs, ledger, metrics);
    probe();
  }

  private void probeUntilClosed() {
    while (!closed) {
      LockSupport.parkNanos(MILLISECONDS.toNanos(100));
      probe();
      readAhead.sweep();
    }
  }

  private void probe() {
    for (int volume = 0; volume < dirs.size(); volume++) {
      ledger.beginProbe(volume);
      ledger.endProbe(volume, Probe.of(settings.localDirs.get(volume), settings).read());
    }
  }
}
