package io.spillway.agent.engine.spark;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.file.Outputs;
import io.spillway.agent.file.Placer;
import io.spillway.protocol.MoveOrder;
import io.spillway.store.Store;
import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** This executor's shuffle output, and when it last wrote or served each shuffle. */
final class SparkOutputs implements Outputs {
  private static final int MAX_SHUFFLES = 1024;

  /** A running stage reads one shuffle and writes another, though not all the time. */
  private static final int CURRENT_SHUFFLES = 2;

  private final AppDirs dirs;

  /** Least recently touched first. One that has been dropped is as cold as can be. */
  private final Map<String, Long> touchedAt = new LinkedHashMap<>();

  private final Set<File> blockManagers = ConcurrentHashMap.newKeySet();

  SparkOutputs(Placer placer) {
    dirs = placer.dirs;
  }

  /** Notes that Spark is about to write or read this output. */
  void touch(File name) {
    blockManagers.add(requireNonNull(SparkNames.blockManagerOf(name)));
    touch(SparkNames.groupOf(name.getName()));
  }

  @Override
  public boolean knowsLastUse() {
    return !blockManagers.isEmpty();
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
    for (File blockManager : blockManagers) {
      File groups =
          new File(
              dirs.appDir(order.volume), Store.groupsOf(dirs.containerId, blockManager.getName()));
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
    return names;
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

  private synchronized boolean isIdle(String shuffle, long millis) {
    Long at = touchedAt.get(shuffle);
    return at == null || NANOSECONDS.toMillis(System.nanoTime() - at) >= millis;
  }
}
