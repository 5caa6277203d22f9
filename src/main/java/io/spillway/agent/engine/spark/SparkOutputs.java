package io.spillway.agent.engine.spark;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.file.Outputs;
import io.spillway.agent.file.Placer;
import io.spillway.protocol.MoveOrder;
import io.spillway.store.Store;
import java.io.File;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The shuffle output of this executor and of those that have left the node, and when this one last
 * wrote or served each shuffle.
 */
final class SparkOutputs implements Outputs {
  private static final int MAX_SHUFFLES = 1024;

  /** A running stage reads one shuffle and writes another, though not all the time. */
  private static final int CURRENT_SHUFFLES = 2;

  private final AppDirs dirs;

  /** An executor that has written nothing can still move the output of those that have left. */
  private final boolean isExecutor =
      System.getProperty("sun.java.command", "").contains("CoarseGrainedExecutorBackend");

  /** Least recently touched first. One that has been dropped is as cold as can be. */
  private final Map<String, Long> touchedAt = new LinkedHashMap<>();

  SparkOutputs(Placer placer) {
    dirs = placer.dirs;
  }

  /** Notes that Spark is about to write or read this output. */
  void touch(File name) {

    touch(SparkNames.groupOf(name.getName()));
  }

  @Override
  public synchronized boolean knowsLastUse() {
    return isExecutor || !touchedAt.isEmpty();
  }

  @Override
  public synchronized void jvmIsBusy() {
    List<String> shuffles = new ArrayList<>(touchedAt.keySet());
    for (int at = Math.max(0, shuffles.size() - CURRENT_SHUFFLES); at < shuffles.size(); at++) {
      touch(shuffles.get(at));
    }
  }

  // These are final names, which lead to a file only once it has been committed.
  @Override
  public List<File> list(MoveOrder order) {
    List<File> names = new ArrayList<>();
    File store = new File(dirs.appDir(order.volume), Store.DIR);
    for (String container : AppDirs.namesIn(store)) {
      if (container.equals(dirs.containerId) || hasDeparted(container)) {
        for (String top : AppDirs.namesIn(new File(store, container))) {
          File blockManager = top.startsWith("blockmgr-") ? onHdd(top) : null;
          if (blockManager != null) {
            list(
                new File(dirs.appDir(order.volume), Store.groupsOf(container, top)),
                blockManager,
                order,
                names);
          }
        }
      }
    }
    Map<String, Long> idleNanos = new HashMap<>();
    names.sort(
        Comparator.comparingLong(name ->
            -idleNanos.computeIfAbsent(SparkNames.groupOf(name.getName()), this::idleNanos)));
    return names;
  }

  @Override
  public boolean isOfDeparted(File stored) {
    return !stored.getPath().contains('/' + dirs.containerId + '/');
  }

  private void list(File groups, File blockManager, MoveOrder order, List<File> names) {
    for (String group : AppDirs.namesIn(groups)) {
      if (!isIdle(group, order.idleMillis)) {
        continue;
      }
      for (String stored : AppDirs.namesIn(new File(groups, group))) {
        String link = Store.linkOf(stored);
        if (link != null
            && (link.endsWith(".data") || (order.everything && link.endsWith(".index")))) {
          names.add(new File(blockManager, link));
        }
      }
    }
  }

  /** YARN gives each container a dir on every disk, and deletes them once it has ended. */
  private boolean hasDeparted(String container) {
    return onHdd(container) == null;
  }

  private @Nullable File onHdd(String name) {
    for (int volume = 0; volume < dirs.count(); volume++) {
      File dir = new File(dirs.appDir(volume), name);
      if (!dirs.isFlash(volume) && dir.exists()) {
        return dir;
      }
    }
    return null;
  }

  @Override
  public boolean isCold(File name, long idleMillis) {
    return isIdle(SparkNames.groupOf(name.getName()), idleMillis);
  }

  private synchronized void touch(String shuffle) {
    touchedAt.remove(shuffle);
    touchedAt.put(shuffle, System.nanoTime());
    if (touchedAt.size() > MAX_SHUFFLES) {
      touchedAt.remove(touchedAt.keySet().iterator().next());
    }
  }

  private boolean isIdle(String shuffle, long millis) {
    return NANOSECONDS.toMillis(idleNanos(shuffle)) >= millis;
  }

  private synchronized long idleNanos(String shuffle) {
    Long at = touchedAt.get(shuffle);
    return at == null ? Long.MAX_VALUE : System.nanoTime() - at;
  }
}
