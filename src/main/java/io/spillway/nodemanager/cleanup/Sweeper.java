package io.spillway.nodemanager.cleanup;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.stream.Collectors.toList;

import io.spillway.metrics.Metrics;
import io.spillway.nodemanager.disks.Remounts;
import io.spillway.placement.Ledger;
import io.spillway.placement.VolumeStatus;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Settings;
import io.spillway.volume.Dirs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.application.Application;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.application.ApplicationState;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.jspecify.annotations.Nullable;

/**
 * Deletes {@link Orphans}, {@link Leftovers}, and what a drive held before it was mounted again.
 */
public final class Sweeper {
  private static final int MAX_WAITING_FILES = 10_000;

  private final Settings settings;
  private final Context context;
  private final Ledger ledger;
  private final Deleter deleter;
  private final Map<Integer, Leftovers> leftovers = new HashMap<>();

  /** Single files wait for a sweep, in which the rest of their dir usually loses its links too. */
  private Set<Path> waiting = new HashSet<>();

  public Sweeper(Settings settings, Context context, Ledger ledger, Metrics metrics) {
    this.settings = settings;
    this.context = context;
    this.ledger = ledger;
    deleter = new Deleter(context::getContainerExecutor, metrics);
    int debugDelay = context.getConf().getInt(YarnConfiguration.DEBUG_NM_DELETE_DELAY_SEC, 0);
    for (int volume = 0; volume < settings.localDirs.size(); volume++) {
      LocalDir dir = settings.localDirs.get(volume);
      if (dir.flash) {
        leftovers.put(volume, new Leftovers(Paths.get(dir.path), debugDelay));
      }
    }
  }

  public void sweep() {
    Set<Path> waited = waiting;
    waiting = new HashSet<>();
    for (Application app : context.getApplications().values()) {
      if (isRunning(app)) {
        sweep(app.getUser(), app.getAppId().toString(), waited);
      }
    }
    leftovers.forEach((volume, ended) -> {
      if (ledger.status(volume).health.isReadable()) {
        ended.find(this::namesRunning, System.nanoTime(), deleter::delete);
        Dirs.forEachChild(Paths.get(settings.localDirs.get(volume).path), this::sweepSetAside);
      }
    });
  }

  /** The NodeManager remembers an application until it has dealt with its logs, hours later. */
  public static boolean isRunning(@Nullable Application app) {
    return app != null && app.getApplicationState() != ApplicationState.FINISHED;
  }

  private void sweep(String user, String appId, Set<Path> waited) {
    List<Path> hddDirs =
        settings.localDirs.stream()
            .filter(dir -> !dir.flash)
            .map(dir -> Paths.get(dir.appDir(user, appId)))
            .collect(toList());
    Orphans orphans =
        new Orphans(
            hddDirs,
            this::isLive,
            orphan -> {
              if (waited.contains(orphan) || Files.isDirectory(orphan, NOFOLLOW_LINKS)) {
                deleter.delete(user, orphan);
              } else if (waiting.size() < MAX_WAITING_FILES) {
                waiting.add(orphan);
              }
            });
    List<VolumeStatus> volumes = ledger.status();
    for (int volume = 0; volume < volumes.size(); volume++) {
      if (volumes.get(volume).health.isReadable()) {
        orphans.findIn(Paths.get(settings.localDirs.get(volume).appDir(user, appId)));
      }
    }
  }

  private void sweepSetAside(Path dir) {
    if (dir.getFileName().toString().startsWith(Remounts.SET_ASIDE)) {
      Dirs.forEachChild(dir, user -> deleter.deleteUserCache(user.getFileName().toString(), user));
      dir.toFile().delete();
    }
  }

  private boolean namesRunning(String appId) {
    try {
      return isRunning(context.getApplications().get(ApplicationId.fromString(appId)));
    } catch (IllegalArgumentException e) {
      // Not a dir that YARN made.
      return true;
    }
  }

  private boolean isLive(String containerId) {
    try {
      Container container = context.getContainers().get(ContainerId.fromString(containerId));
      return container != null && container.getContainerState() != ContainerState.DONE;
    } catch (IllegalArgumentException e) {
      // Not a dir that an agent made, so not ours to empty.
      return true;
    }
  }
}
