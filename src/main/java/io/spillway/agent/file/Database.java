package io.spillway.agent.file;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.agent.client.AppDirs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The dir of one RocksDB. Its files stay open and are hard-linked, so it is placed as a whole, and
 * can leave a volume only if its engine makes it anew.
 */
public final class Database {
  /** An engine makes its own dir inside this one at once. */
  private static final long EMPTY_NANOS = SECONDS.toNanos(10);

  /** The engine's own dir goes in this one. */
  public final File dir;

  final NativeSpace space;
  private final long madeAt = System.nanoTime();
  private volatile long sizeBytes;
  private volatile boolean ended;

  private Database(File dir, NativeSpace space) {
    this.dir = dir;
    this.space = space;
  }

  /**
   * Returns null if the engine should use the dir that it chose.
   *
   * @param mayUseFlash false if the database is only to be counted
   */
  public static @Nullable Database placeInsteadOf(File chosen, boolean mayUseFlash, Placer placer) {
    int home = placer.dirs.volumeOf(chosen.getPath());
    if ((AppDirs.bit(home) & placer.dirs.writableHdds()) == 0) {
      return null;
    }
    NativeSpace space = NativeSpace.place(placer, home, 0, mayUseFlash);
    try {
      Path onHdd = new File(chosen, "rocksdb-" + placer.dirs.unique()).toPath();
      Database database =
          new Database(
              space.flash ? space.newDir("rocksdb") : Files.createDirectories(onHdd).toFile(),
              space);
      placer.unseenWrites.add(database);
      return database;
    } catch (IOException e) {
      space.close();
      return null;
    }
  }

  public boolean isOnFlash() {
    return space.flash;
  }

  public boolean hasEnded() {
    return ended;
  }

  /** Whether it has ended, or lies on a drive that is lost, drained or short of room for it. */
  public boolean shouldLeave() {
    space.test();
    return ended || !reserveGrowth() || (space.flash && !dir.isDirectory());
  }

  /** Returns false once the engine has deleted it. */
  boolean tend() {
    // Deleting the dir fails unless it is empty.
    if (System.nanoTime() - madeAt > EMPTY_NANOS
        && AppDirs.namesIn(dir).length == 0
        && (dir.delete() || !dir.exists())) {
      ended = true;
      space.close();
      return false;
    }
    long before = sizeBytes;
    sizeBytes = Trees.bytesUnder(dir);
    if (sizeBytes != before) {
      space.markActive(Math.abs(sizeBytes - before));
    }
    space.holds(sizeBytes);
    if (sizeBytes > before) {
      reserveGrowth();
    }
    return true;
  }

  /** A compaction can write all of it again before it deletes anything. */
  private boolean reserveGrowth() {
    return space.reserve(Math.max(1, sizeBytes));
  }
}
