package io.spillway.nodemanager;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import io.spillway.history.HistoryWriter;
import io.spillway.metrics.Applications;
import io.spillway.metrics.Lookups;
import io.spillway.metrics.Metrics;
import io.spillway.metrics.Publisher;
import io.spillway.metrics.Trace;
import io.spillway.nodemanager.cleanup.Sweeper;
import io.spillway.nodemanager.disks.DiskCheck;
import io.spillway.nodemanager.disks.Remounts;
import io.spillway.nodemanager.disks.VolumeWatch;
import io.spillway.nodemanager.disks.WearWatch;
import io.spillway.nodemanager.disks.YarnDirs;
import io.spillway.nodemanager.engine.MergedFiles;
import io.spillway.nodemanager.engine.ServedFiles;
import io.spillway.nodemanager.engine.ShuffleServices;
import io.spillway.nodemanager.launch.AgentService;
import io.spillway.nodemanager.launch.HiddenFlash;
import io.spillway.nodemanager.launch.Launches;
import io.spillway.nodemanager.launch.NodeAllocator;
import io.spillway.nodemanager.launch.Runtimes;
import io.spillway.nodemanager.support.Background;
import io.spillway.placement.ApplicationStatus;
import io.spillway.placement.Ceiling;
import io.spillway.placement.Health;
import io.spillway.placement.Ledger;
import io.spillway.protocol.PlacementService;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Settings;
import io.spillway.volume.Probe;
import io.spillway.window.ReadAhead;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.ArrayList;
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

  private static final long HISTORY_MILLIS = 1000;
  private static final long SITE_MILLIS = 1000;
  private static final long SWEEP_MILLIS = 2000;
  private static final long TIDY_MILLIS = 5000;
  private static final long SERVICES_MILLIS = 2000;

  private final Context context;
  private final Configuration conf;

  private final List<String> dirs;
  private final Metrics metrics = new Metrics();
  private final Background background = new Background(metrics, this::isIdle);
  private final Ledger ledger;
  private final ReadAhead readAhead;
  private final Lookups lookups;
  private final List<VolumeWatch> watches = new ArrayList<>();

  /** What {@link #stop} undoes, last first. */
  private final Deque<Background.Round> undo = new ArrayDeque<>();

  /** With the changes that have been made while running. */
  private volatile Settings settings;

  /** Null unless containers are being served. */
  private volatile @Nullable Launches launches;

  private @Nullable HistoryWatch history;

  public Node(Context context, Configuration conf) {
    this.context = context;
    this.conf = conf;
    settings = new Settings(conf);

    dirs = settings.paths();
    List<Ceiling> ceilings = Lists.transform(settings.localDirs, dir -> dir.ceiling);
    long flashBits =
        settings.isAllFlash() ? -1L >>> (Long.SIZE - dirs.size()) : settings.flashVolumes();
    ledger = new Ledger(ceilings, flashBits, metrics, System::nanoTime);

    readAhead = new ReadAhead(settings.localDirs, ledger, metrics);
    lookups =
        new Lookups(ledger::application, () -> settings.stateDir().resolve(HistoryWriter.DIR));
    for (String key : Settings.unknownKeys(conf)) {
      LOG.warn("{} is not a setting of Spillway's, and is ignored.", key);
    }
  }

  /**
   * Sets aside what a flash drive held before it was mounted again. It must run before any shuffle
   * service starts, since reducers that waited for a restart fetch at once.
   */
  public static void beforeServices(Configuration conf) {
    try (Background background = new Background(new Metrics())) {
      Settings settings = Settings.asFarAsValid(conf, new ArrayList<>());
      for (LocalDir dir : settings.localDirs) {
        if (dir.flash) {
          background.briefly(
              "look at " + dir.path,
              () -> {
                if (Probe.of(dir, settings).read().health() == Health.READY) {
                  new Remounts(Paths.get(dir.path)).check();
                }
              });
        }
      }
    }
  }

  /** Takes the dir that survives a restart, or null if containers do not. */
  public void start(@Nullable Path recoveryDir) {
    apply(settings);
    background.once("publish its metrics", this::publishMetrics);
    background.once("watch the disks", this::watchVolumes);
    background.once("start its history", this::keepHistory);
    if (settings.flashVolumes() != 0 || settings.isAllFlash()) {
      background.once("watch yarn-site.xml", this::watchSite);
    }
    if (settings.flashVolumes() != 0) {
      background.once(
          "find what it needs in this NodeManager, and stands aside: YARN runs as stock",
          () -> {
            HiddenFlash hiddenFlash = new HiddenFlash(settings);
            attachTo(new YarnDirs(context.getLocalDirsHandler()));
            background.once("start serving containers", () -> serve(hiddenFlash, recoveryDir));
          });
    } else if (dirs.size() <= PlacementService.MAX_VOLUMES) {
      background.once(
          "start observing containers", () -> serve(new HiddenFlash(settings), recoveryDir));
      background.once("start observing shuffle services", () -> watchShuffleServices(null));
    }
    LOG.info(
        "Spillway started with flash dirs {}",
        settings.localDirs.stream()
            .filter(dir -> dir.flash || dir.onlyFlash)
            .map(dir -> dir.path)
            .collect(toList()));
  }

  public void containerEntered(Container container, ContainerState state) {
    background.once("wake its watchers", background::wake);
    Launches serving = launches;
    if (serving != null) {
      background.once("follow a container", () -> serving.entered(container, state));
    }
  }

  public void applicationEnded(ApplicationId appId) {
    ApplicationStatus last = ledger.applicationEnded(appId.toString());
    if (last != null) {
      LOG.info("{}", Applications.summary(last));
      lookups.ended(last);
    }
    Trace.applicationEnded(appId.toString());
  }

  public void stop() {
    launches = null;
    readAhead.close();
    for (int volume = 0; volume < dirs.size(); volume++) {
      int drive = volume;
      if (settings.localDirs.get(drive).flash) {
        background.briefly("delete its windows", () -> readAhead.tidy(drive));
      }
    }
    if (history != null) {
      background.briefly("finish its history", history::record);
    }
    background.close();
    while (!undo.isEmpty()) {
      background.once("stop", undo.pop());
    }
  }

  private boolean isIdle() {
    return context.getApplications().values().stream().noneMatch(Sweeper::isRunning);
  }

  private void publishMetrics() {
    DefaultMetricsSystem.instance()
        .register(
            Publisher.NAME, "Flash usage and spills", new Publisher(metrics, dirs, ledger::status));
    undo.push(() -> DefaultMetricsSystem.instance().unregisterSource(Publisher.NAME));
    ObjectName name =
        MBeans.register("NodeManager", Applications.NAME, new Applications(ledger::applications));
    undo.push(() -> MBeans.unregister(name));
    ObjectName lookupsName = MBeans.register("NodeManager", Lookups.NAME, lookups);
    undo.push(() -> MBeans.unregister(lookupsName));
  }

  private void keepHistory() throws IOException {
    HistoryWriter writer =
        new HistoryWriter(
            settings.stateDir().resolve(HistoryWriter.DIR),
            () -> requireNonNull(context.getNodeId(), "the node has no name yet").getHost());
    history = new HistoryWatch(ledger, writer);
    background.every(HISTORY_MILLIS, "keep its history", history::look);
  }

  private void watchSite() throws Exception {
    URL site = conf.getResource(YarnConfiguration.YARN_SITE_CONFIGURATION_FILE);
    if (site != null && site.getProtocol().equals("file")) {
      SiteWatch watch =
          new SiteWatch(
              Paths.get(site.toURI()), conf, YarnConfiguration::new, this::apply, metrics);
      background.every(SITE_MILLIS, "read " + site.getPath(), watch::round);
    }
  }

  private void apply(Settings changed) {
    settings = changed;
    ledger.setUserLimits(changed.userLimits);
    for (int volume = 0; volume < dirs.size(); volume++) {
      LocalDir dir = changed.localDirs.get(volume);
      ledger.configure(volume, dir.ceiling, dir.draining);
    }
  }

  private void watchVolumes() {
    for (int volume = 0; volume < dirs.size(); volume++) {
      watches.add(new VolumeWatch(volume, () -> settings, ledger));
      watches.get(volume).start(background);
      if (settings.localDirs.get(volume).flash || settings.isAllFlash()) {
        int drive = volume;
        background.once(
            "start a write budget",
            () -> new WearWatch(drive, () -> settings, ledger).start(background));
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
        DiskCheck check =
            new DiskCheck(volume, dirs.get(volume), ledger, yarn, watches.get(volume)::probe);
        background.every(
            DiskCheck.ROUND_MILLIS, "tell YARN about " + dirs.get(volume), check::round);
        int drive = volume;
        background.soonAndEvery(
            TIDY_MILLIS, "delete old windows in " + dirs.get(drive), () -> readAhead.tidy(drive));
      }
    }
    background.soonAndSparingly(
        SWEEP_MILLIS, "sweep", new Sweeper(settings, context, ledger, metrics)::sweep);
    background.soonAndEvery(ReadAhead.SWEEP_MILLIS, "sweep its windows", readAhead::sweep);
    watchShuffleServices(readAhead);
  }

  private void watchShuffleServices(@Nullable ReadAhead source) {
    MergedFiles merged = new MergedFiles(settings, ledger);
    background.soonAndSparingly(SWEEP_MILLIS, "sweep Spark's merged files", merged::sweep);
    ShuffleServices services =
        new ShuffleServices(context, new ServedFiles(settings, ledger), merged, source, metrics);
    background.every(SERVICES_MILLIS, "attach to the shuffle services", services::attachToNew);
  }

  private void serve(HiddenFlash hiddenFlash, @Nullable Path recoveryDir) throws Exception {
    Launches serving =
        new Launches(settings, new Runtimes(conf, System.getenv()), hiddenFlash, ledger, metrics);
    launches = serving;
    context.getApplications().values().stream()
        .filter(Sweeper::isRunning)
        .forEach(app -> ledger.applicationStarted(app.getAppId().toString(), app.getUser()));
    for (Container container : context.getContainers().values()) {
      serving.adopt(container);
    }
    AgentService agents =
        new AgentService(settings, ledger, readAhead, metrics, background, recoveryDir);
    undo.push(agents::close);
    serving.startAdding(agents);
  }
}
