package io.spillway.nodemanager;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import io.spillway.metrics.Metrics;
import io.spillway.metrics.Publisher;
import io.spillway.metrics.Trace;
import io.spillway.placement.Ceiling;
import io.spillway.placement.Ledger;
import io.spillway.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.DirectoryCollection.DirsChangeListener;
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

  /** What {@link #stop} undoes, last first. */
  private final Deque<Chores.Round> undo = new ArrayDeque<>();

  private volatile boolean serving;

  public Node(Context context, Configuration conf) {
    this.context = context;
    settings = new Settings(conf);
    dirs = settings.paths();
    List<Ceiling> ceilings = Lists.transform(settings.localDirs, dir -> dir.ceiling);
    ledger = new Ledger(ceilings, settings.flashVolumes(), metrics, System::nanoTime);
    launches = new Launches(settings, new Runtimes(conf), ledger, metrics);
    for (String key : Settings.unknownKeys(conf)) {
      LOG.warn("{} is not a setting of Spillway's, and is ignored.", key);
    }
  }

  /** Takes the dir that survives a restart, or null if containers do not. */
  public void start(@Nullable Path recoveryDir) {
    chores.once("publish its metrics", this::publishMetrics);
    chores.once("watch the disks", this::watchVolumes);
    if (settings.flashVolumes() != 0) {
      chores.once(
          "find what it needs in this NodeManager, and stands aside: YARN runs as stock",
          () -> {
            attachTo(new YarnDirs(context.getLocalDirsHandler()));
            chores.once("start serving containers", () -> serve(recoveryDir));
          });
    }
    LOG.info(
        "Spillway started with flash dirs {}",
        settings.localDirs.stream()
            .filter(dir -> dir.flash)
            .map(dir -> dir.path)
            .collect(toList()));
  }

  public void containerEntered(Container container, ContainerState state) {
    if (serving) {
      chores.once("follow a container", () -> launches.entered(container, state));
    }
  }

  public void applicationEnded(ApplicationId appId) {
    ledger.applicationEnded(appId.toString());
    Trace.applicationEnded(appId.toString());
  }

  public void stop() {
    serving = false;
    chores.close();
    while (!undo.isEmpty()) {
      chores.once("stop", undo.pop());
    }
  }

  private void publishMetrics() {
    DefaultMetricsSystem.instance()
        .register(
            Publisher.NAME, "Flash usage and spills", new Publisher(metrics, dirs, ledger::status));
    undo.push(() -> DefaultMetricsSystem.instance().unregisterSource(Publisher.NAME));
  }

  private void watchVolumes() {
    for (int volume = 0; volume < dirs.size(); volume++) {
      new VolumeWatch(volume, settings, ledger).start(chores);
      if (settings.localDirs.get(volume).flash && settings.driveWritesPerDay > 0) {
        int drive = volume;
        chores.once(
            "start a write budget", () -> new WearWatch(drive, settings, ledger).start(chores));
      }
    }
    LocalDirsHandlerService handler = context.getLocalDirsHandler();
    DirsChangeListener listener =
        () -> {
          List<String> good = handler.getLocalDirs();
          for (int volume = 0; volume < dirs.size(); volume++) {
            ledger.setGoodInYarn(volume, good.contains(dirs.get(volume)));
          }
        };
    handler.registerLocalDirsChangeListener(listener);
    undo.push(() -> handler.deregisterLocalDirsChangeListener(listener));
  }

  private void attachTo(YarnDirs yarn) throws IllegalAccessException {
    undo.push(yarn::detach);
    yarn.attach(stock -> new NodeAllocator(stock, dirs, ledger, metrics));
    for (int volume = 0; volume < dirs.size(); volume++) {
      if (settings.localDirs.get(volume).flash) {
        DiskCheck check = new DiskCheck(volume, dirs.get(volume), ledger, yarn);
        chores.nowAndEvery(
            DiskCheck.ROUND_MILLIS, "tell YARN about " + dirs.get(volume), check::round);
      }
    }
    chores.sparingly(2000, "sweep", new Sweeper(settings, context, ledger, metrics)::sweep);
    chores.sparingly(250, "see what is being read", this::noteReads);
  }

  private void serve(@Nullable Path recoveryDir) throws Exception {
    serving = true;
    context
        .getApplications()
        .forEach((id, app) -> ledger.applicationStarted(id.toString(), app.getUser()));
    context.getContainers().values().forEach(launches::adopt);
    AgentService agents = new AgentService(settings, ledger, metrics, chores, recoveryDir);
    undo.push(agents::close);
    launches.startAdding(new Launches.Agents(agents.jar, agents.identity, agents.port()));
  }

  private void noteReads() throws IOException {
    if (ledger.wantsReads()) {
      ShuffleReads.applications().forEach(ledger::outputRead);
    }
  }
}
