package io.spillway.nodemanager;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.spillway.endpoint.Endpoint;
import io.spillway.endpoint.Identity;
import io.spillway.metrics.Metrics;
import io.spillway.metrics.Publisher;
import io.spillway.metrics.Trace;
import io.spillway.placement.Ceiling;
import io.spillway.placement.Ledger;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Spillway on one NodeManager. Only its constructor throws, and only for a bad setting. */
public final class Node {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);

  private final Context context;
  private final Settings settings;
  private final List<String> dirs;
  private final Metrics metrics = new Metrics();
  private final Chores chores = new Chores(metrics);
  private final Ledger ledger;
  private final Launches launches;
  private final boolean hasFlash;
  private @Nullable Endpoint endpoint;

  public Node(Context context) {
    this.context = context;
    settings = new Settings(context.getConf());
    dirs = ImmutableList.copyOf(Lists.transform(settings.localDirs, dir -> dir.path));
    hasFlash = settings.flashVolumes() != 0;
    List<Ceiling> ceilings = Lists.transform(settings.localDirs, dir -> dir.ceiling);
    ledger = new Ledger(ceilings, settings.flashVolumes(), metrics, System::nanoTime);
    launches = new Launches(settings, context, ledger, metrics);
    for (String key : Settings.unknownKeys(context.getConf())) {
      LOG.warn("{} is not a setting of Spillway's, and is ignored.", key);
    }
  }

  /** Takes the dir that survives a restart, or null if containers do not. */
  public void start(@Nullable Path recoveryDir) {
    YarnDirs yarn = new YarnDirs(context.getLocalDirsHandler());
    chores.once("publish its metrics", this::publishMetrics);
    if (hasFlash) {
      chores.once("take part in YARN's disk check", yarn::joinDiskCheck);
    }
    for (int volume = 0; volume < dirs.size(); volume++) {
      new VolumeWatch(volume, settings, ledger, yarn).start(chores);
      if (settings.localDirs.get(volume).flash && settings.driveWritesPerDay > 0) {
        int drive = volume;
        chores.once(
            "start a write budget", () -> new WearWatch(drive, settings, ledger).start(chores));
      }
    }
    chores.once("follow YARN's disk check", this::followDiskCheck);
    if (hasFlash) {
      chores.once(
          "replace the NodeManager's allocator, and stands aside",
          () -> {
            yarn.replaceAllocator(stock -> new NodeAllocator(stock, dirs, ledger, metrics));
            chores.once("start serving containers", () -> serveAgents(recoveryDir));
          });
      chores.sparingly(2000, "sweep", new Sweeper(settings, context, ledger, metrics)::sweep);
      chores.sparingly(250, "see what is being read", this::noteReads);
    }
    LOG.info(
        "Spillway started with flash dirs {}",
        settings.localDirs.stream()
            .filter(dir -> dir.flash)
            .map(dir -> dir.path)
            .collect(toList()));
  }

  public void containerEntered(Container container, ContainerState state) {
    if (hasFlash) {
      chores.once("follow a container", () -> launches.entered(container, state));
    }
  }

  public void applicationEnded(ApplicationId appId) {
    ledger.applicationEnded(appId.toString());
    Trace.applicationEnded(appId.toString());
  }

  public void stop() {
    chores.close();
    if (endpoint != null) {
      chores.once("close its endpoint", endpoint::close);
    }
  }

  private void publishMetrics() {
    DefaultMetricsSystem.instance()
        .register(
            Publisher.NAME, "Flash usage and spills", new Publisher(metrics, dirs, ledger::status));
  }

  private void noteReads() throws IOException {
    if (ledger.wantsReads()) {
      ShuffleReads.applications().forEach(ledger::outputRead);
    }
  }

  private void followDiskCheck() {
    LocalDirsHandlerService handler = context.getLocalDirsHandler();
    handler.registerLocalDirsChangeListener(
        () -> {
          List<String> good = handler.getLocalDirs();
          for (int volume = 0; volume < dirs.size(); volume++) {
            ledger.setGoodInYarn(volume, good.contains(dirs.get(volume)));
          }
        });
  }

  private void serveAgents(@Nullable Path recoveryDir) throws Exception {
    AgentJar jar = AgentJar.ofThisPlugin();
    for (LocalDir dir : settings.localDirs) {
      if (!dir.flash) {
        String task = "publish its agent in " + dir.path;
        chores.once(task, () -> jar.publishIn(dir.path));
        chores.every(30_000, task, () -> jar.publishIn(dir.path));
      }
    }
    Path file = recoveryDir == null ? null : recoveryDir.resolve("identity");
    Identity identity = recoverIdentity(file);
    Endpoint started = new Endpoint(identity, ledger, metrics);
    endpoint = started;
    if (file != null) {
      chores.once("store its identity", () -> identity.store(file, started.port()));
    }
    launches.startAdding(new Launches.Agents(jar, identity, started.port()));
  }

  private Identity recoverIdentity(@Nullable Path file) {
    try {
      if (file != null && Files.exists(file)) {
        return Identity.load(file, dirs);
      }
    } catch (IOException e) {
      metrics.failed("read its identity, so running containers will use hard disks", e);
    }
    return Identity.fresh(dirs);
  }
}
