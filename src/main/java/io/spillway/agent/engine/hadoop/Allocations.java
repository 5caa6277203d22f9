package io.spillway.agent.engine.hadoop;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.spillway.agent.client.AppDirs;
import io.spillway.reflect.Reflect;
import java.io.File;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Gives the engine's files their names. The bytes are placed only when a file is opened, so a name
 * needs none of the weighing of every disk's free space that Hadoop's allocator does.
 */
final class Allocations {
  private static final int MAX_HINTS = 512;

  /** A burst of allocations shares one try of each disk. */
  private static final long TRY_HOLDS_NANOS = MILLISECONDS.toNanos(10);

  private final Map<File, Long> triedAt = new ConcurrentHashMap<>();

  /** The sizes that were asked for with names that have not been opened yet, oldest first. */
  private final Map<String, Long> hints = new LinkedHashMap<>();

  private final AtomicInteger turn = new AtomicInteger(ThreadLocalRandom.current().nextInt());

  /**
   * Takes the dirs in turn. Returns null if none will do, for Hadoop to throw its usual exception.
   *
   * @param dirs Hadoop's Paths for the dirs that passed its check
   */
  @Nullable Object allocate(Object[] dirs, String name, long sizeBytes, boolean checkWrite)
      throws IOException {
    for (int tried = 0, first = turn.getAndIncrement(); tried < dirs.length; tried++) {
      Object dir = dirs[(Math.floorMod(first, dirs.length) + tried) % dirs.length];
      File root = new File(dir.toString());
      File file = new File(root, name);
      File parent = requireNonNull(file.getParentFile());
      if (root.getUsableSpace() > Math.max(0, sizeBytes)
          && (!checkWrite || (takesNames(root) && AppDirs.makeDir(parent) && parent.canWrite()))) {
        remember(file.getPath(), sizeBytes);
        return Reflect.create(dir.getClass(), file.getPath());
      }
    }
    return null;
  }

  /** Only a try shows that a disk has no inode left, or has turned read-only after an error. */
  private boolean takesNames(File root) {
    long now = System.nanoTime();
    Long last = triedAt.get(root);
    if (last != null && now - last < TRY_HOLDS_NANOS) {
      return true;
    }
    File trial = new File(root, ".spillway-" + ThreadLocalRandom.current().nextLong());
    try {
      trial.createNewFile();
    } catch (IOException e) {
      return false;
    }
    trial.delete();
    triedAt.put(root, now);
    return true;
  }

  /** The size that was asked for with a file's name, or 0. Callers add suffixes to those names. */
  synchronized long takeHint(String path) {
    int nameStart = path.lastIndexOf('/') + 1;
    for (int end = path.length(); end > nameStart && !hints.isEmpty(); end--) {
      Long found = hints.remove(path.substring(0, end));
      if (found != null) {
        return Math.max(0, found);
      }
    }
    return 0;
  }

  private synchronized void remember(String path, long sizeBytes) {
    hints.put(path, sizeBytes);
    if (hints.size() > MAX_HINTS) {
      hints.remove(hints.keySet().iterator().next());
    }
  }
}
