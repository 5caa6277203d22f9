package io.spillway.nodemanager;

import static java.util.stream.Collectors.toList;

import io.spillway.metrics.Event;
import io.spillway.metrics.Metrics;
import io.spillway.placement.Ledger;
import io.spillway.placement.VolumeStatus;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.application.Application;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.application.ApplicationState;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.apache.hadoop.yarn.server.nodemanager.executor.DeletionAsUserContext;
import org.jspecify.annotations.Nullable;

/**
 * Deletes {@link Orphans} and {@link Leftovers} as their owner, so that it can do nothing that the
 * owner could not.
 */
final class Sweeper {
  private final Settings settings;
  private final Context context;
  private final Ledger ledger;
  private final Metrics metrics;
  private final Map<Integer, Leftovers> leftovers = new HashMap<>();

  Sweeper(Settings settings, Context context, Ledger ledger, Metrics metrics) {
    this.settings = settings;
    this.context = context;
    this.ledger = ledger;
    this.metrics = metrics;
    int debugDelay = context.getConf().getInt(YarnConfiguration.DEBUG_NM_DELETE_DELAY_SEC, 0);
    for (int volume = 0; volume < settings.localDirs.size(); volume++) {
      LocalDir dir = settings.localDirs.get(volume);
      if (dir.flash) {
        leftovers.put(volume, new Leftovers(Paths.get(dir.path), debugDelay));
      }
    }
  }

  void sweep() {

    for (Application app : context.getApplications().values()) {

      if (isRunning(app)) {
        sweep(app.getUser(), app.getAppId().toString());
      }
    }
    leftovers.forEach(
        (volume, ended) -> {
          if (ledger.status(volume).health.isReadable()) {
            ended.find(this::namesRunning, System.nanoTime(), this::delete);
          }
        });
  }

  private void sweep(String user, String appId) {
    List<Path> appDirs =
        settings.localDirs.stream()
            .map(dir -> Paths.get(dir.appDir(user, appId)))
            .collect(toList());
    Orphans orphans = new Orphans(appDirs, this::isLive, orphan -> delete(user, orphan));
    List<VolumeStatus> volumes = ledger.status();
    for (int volume = 0; volume < appDirs.size(); volume++) {
      if (volumes.get(volume).health.isReadable()) {
        orphans.findIn(appDirs.get(volume));
      }
    }
  }

  /** The NodeManager remembers an application until it has dealt with its logs, hours later. */
  static boolean isRunning(@Nullable Application app) {
    return app != null && app.getApplicationState() != ApplicationState.FINISHED;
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

  // Never as a list of base dirs: container-executor follows those, and removes them as the
  // NodeManager.
  private void delete(String user, Path path) {
    try {
      context
          .getContainerExecutor()
          .deleteAsUser(
              new DeletionAsUserContext.Builder()
                  .setUser(user)
                  .setSubDir(new org.apache.hadoop.fs.Path(path.toString()))
                  .build());
      metrics.count(Event.SWEPT_FILES, 1);
    } catch (IOException e) {
      metrics.failed("delete files that nothing needs any more", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
