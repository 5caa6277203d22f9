package io.spillway.nodemanager;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import io.spillway.history.HistoryWriter;
import io.spillway.metrics.Applications;
import io.spillway.metrics.Metrics;
import io.spillway.metrics.Publisher;
import io.spillway.metrics.Trace;
import io.spillway.placement.ApplicationStatus;
import io.spillway.placement.Ceiling;
import io.spillway.placement.Ledger;
import io.spillway.protocol.Message;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Settings;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import javax.management.ObjectName;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.metrics2.util.MBeans;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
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
  private final Configuration conf;
  private final Settings settings;
  private final List<String> dirs;
  private final Metrics metrics = new Metrics();
  private final Chores chores = new Chores(metrics);
  private final Ledger ledger;
  private final Launches launches;

  /** What {@link #stop} undoes, last first. */
  private final Deque<Chores.Round> undo = new ArrayDeque<>();

  /** The settings with the changes that have been made while running. */
  private volatile Settings live;

  private volatile boolean serving;
  private @Nullable HistoryWatch history;

  public Node(Context context, Configuration conf) {
    this.context = context;
    this.conf = conf;
    settings = new Settings(conf);
    live = settings;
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
    apply(settings);
    chores.once("publish its metrics", this::publishMetrics);
    chores.once("watch the disks", this::watchVolumes);
    chores.once("start its history", this::keepHistory);
    if (settings.flashVolumes() != 0) {
      chores.once("watch yarn-site.xml", this::watchSite);
      chores.once(
          "find what it needs in this NodeManager, and stands aside: YARN runs as stock",
          () -> {
            attachTo(new YarnDirs(context.getLocalDirsHandler()));
            chores.once("start serving containers", () -> serve(recoveryDir));
          });
    } else if (dirs.size() <= Message.MAX_VOLUMES) {
      chores.once("start observing containers", () -> serve(recoveryDir));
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
    ApplicationStatus last = ledger.applicationEnded(appId.toString());
    if (last != null) {
      LOG.info("{}", Applications.summary(last));
    }
    Trace.applicationEnded(appId.toString());
  }

  public void stop() {
    serving = false;
    if (history != null) {
      chores.briefly("finish its history", history::record);
    }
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
    ObjectName name =
        MBeans.register("NodeManager", Applications.NAME, new Applications(ledger::applications));
    undo.push(() -> MBeans.unregister(name));
  }

  private void keepHistory() throws IOException {
    HistoryWriter writer =
        new HistoryWriter(
            settings.stateDir().resolve(HistoryWriter.DIR),
            () -> requireNonNull(context.getNodeId(), "the node has no name yet").getHost());
    history = new HistoryWatch(ledger, writer);
    chores.every(1000, "keep its history", history::look);
  }

  private void watchSite() throws Exception {
    URL site = conf.getResource(YarnConfiguration.YARN_SITE_CONFIGURATION_FILE);
    if (site != null && site.getProtocol().equals("file")) {
      SiteWatch watch =
          new SiteWatch(
              Paths.get(site.toURI()), conf, YarnConfiguration::new, this::apply, metrics);
      chores.every(1000, "read " + site.getPath(), watch::round);
    }
  }

  private void apply(Settings changed) {
    live = changed;
    for (int volume = 0; volume < dirs.size(); volume++) {
      LocalDir dir = changed.localDirs.get(volume);
      ledger.configure(volume, dir.ceiling, dir.draining);
    }
  }

  private void watchVolumes() {
    for (int volume = 0; volume < dirs.size(); volume++) {
      new VolumeWatch(volume, () -> live, ledger).start(chores);
      if (settings.localDirs.get(volume).flash) {
        int drive = volume;
        chores.once(
            "start a write budget", () -> new WearWatch(drive, () -> live, ledger).start(chores));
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
    context.getApplications().values().stream()
        .filter(Sweeper::isRunning)
        .forEach(app -> ledger.applicationStarted(app.getAppId().toString(), app.getUser()));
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
