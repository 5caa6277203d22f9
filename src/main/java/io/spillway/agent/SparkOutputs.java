package io.spillway.agent;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.spillway.protocol.Store;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** This executor's shuffle output, and when it last wrote or served each shuffle. */
final class SparkOutputs {
  private static final int MAX_SHUFFLES = 1024;

  /** A running stage reads one shuffle and writes another, though not all the time. */
  private static final int CURRENT_SHUFFLES = 2;

  /** A reader that has just followed the old link is given this long to open its target. */
  private static final long GRACE_NANOS = MILLISECONDS.toNanos(200);

  private final AppDirs dirs;
  private final Links links;

  /** Least recently touched first. One that has been dropped is as cold as can be. */
  private final Map<String, Long> touchedAt = new LinkedHashMap<>();

  private final Map<String, File> blockManagers = new ConcurrentHashMap<>();
  private final Map<File, Long> replacedAt = new LinkedHashMap<>();

  SparkOutputs(AppDirs dirs, Links links) {
    this.dirs = dirs;
    this.links = links;
  }

  boolean isUsed() {
    return !blockManagers.isEmpty();
  }

  /** Notes that Spark is about to write or read this output. */
  void touch(File name) {
    File blockManager = requireNonNull(requireNonNull(name.getParentFile()).getParentFile());
    blockManagers.putIfAbsent(blockManager.getName(), blockManager);
    touch(SparkNames.shuffleOf(name.getName()));
  }

  synchronized void touchCurrent() {
    List<String> shuffles = new ArrayList<>(touchedAt.keySet());
    for (int at = Math.max(0, shuffles.size() - CURRENT_SHUFFLES); at < shuffles.size(); at++) {
      touch(shuffles.get(at));
    }
  }

  List<ColdFile> list(int volume, boolean withIndexes) {
    List<ColdFile> outputs = new ArrayList<>();
    for (File blockManager : blockManagers.values()) {
      File store = dirs.blockStore(volume, blockManager.getName());
      for (String stored : AppDirs.namesIn(store)) {
        String link = Store.linkOf(stored);
        if (link != null && (link.endsWith(".data") || (withIndexes && link.endsWith(".index")))) {
          outputs.add(new Output(new File(blockManager, link), new File(store, stored)));
        }
      }
    }
    return outputs;
  }

  /** Deletes the originals of moved files. Only the housekeeper's thread calls this. */
  void deleteReplaced() {
    for (Iterator<Map.Entry<File, Long>> all = replacedAt.entrySet().iterator(); all.hasNext(); ) {
      Map.Entry<File, Long> original = all.next();
      if (System.nanoTime() - original.getValue() > GRACE_NANOS) {
        original.getKey().delete();
        all.remove();
      }
    }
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

  private final class Output implements ColdFile, Anchor {
    private final File name;
    private final File location;

    Output(File name, File location) {
      this.name = name;
      this.location = location;
    }

    // The final name leads to a file only once it has been committed.
    @Override
    public boolean isReady(long idleMillis) {
      return isIdle(SparkNames.shuffleOf(name.getName()), idleMillis)
          && location.equals(links.target(name));
    }

    @Override
    public Anchor anchor() {
      return this;
    }

    @Override
    public File location() {
      return location;
    }

    @Override
    public File newLocation(int hdd) {
      return SparkNames.inStore(name, hdd, dirs);
    }

    @Override
    public void switchTo(File copy) throws IOException {
      synchronized (links.lockOf(name)) {
        if (!location.equals(links.target(name))) {
          throw new FileNotFoundException(name + " was deleted or written again meanwhile");
        }
        Links.replace(name, copy, new File(name.getPath() + '.' + dirs.unique()));
      }
      replacedAt.put(location, System.nanoTime());
    }

    @Override
    public void closed(long sizeBytes) {}
  }
}
