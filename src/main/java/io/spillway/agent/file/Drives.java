package io.spillway.agent.file;

import static java.util.Objects.requireNonNull;

import io.spillway.agent.client.AppDirs;
import io.spillway.store.Mount;
import io.spillway.store.Stamp;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Knows which placed files can still be trusted. */
final class Drives {
  /** Beyond this many unreadable files, the drive itself is taken to have failed. */
  private static final int MAX_UNREADABLE_FILES = 64;

  /** Below this much free space, a failed write is put down to a full drive. */
  private static final long FULL_BYTES = 4 << 20;

  private final AppDirs dirs;
  private final @Nullable Mount[] mounts;

  /** For each volume, the mounting under which this JVM has seen it fail. */
  private final Map<Integer, Long> failedMounts = new ConcurrentHashMap<>();

  private final Set<File> unreadable = ConcurrentHashMap.newKeySet();

  Drives(AppDirs dirs) {
    this.dirs = dirs;
    mounts = new Mount[dirs.count()];
  }

  /** The volume's {@link Mount#id}. Hard disks are trusted, as they are without Spillway. */
  long mountOf(int volume) {
    if (!dirs.isFlash(volume)) {
      return Mount.UNKNOWN;
    }
    long id = idOf(volume);
    Long failed = failedMounts.get(volume);
    return failed != null && failed == id ? Mount.LOST : id;
  }

  /** The volumes that may be given a new file. */
  long candidates() {
    long candidates = dirs.writable;
    for (Map.Entry<Integer, Long> failed : failedMounts.entrySet()) {
      if (failed.getValue() == idOf(failed.getKey())) {
        candidates &= ~AppDirs.bit(failed.getKey());
      }
    }
    return candidates;
  }

  /** Whether the drive can be reached, and its mounting would change after a crash. */
  boolean showsCrashes(int volume) {
    // A drive that has come back has lost the application's dir.
    AppDirs.makeDir(dirs.appDir(volume));
    long mount = mountOf(volume);
    return mount != Mount.UNKNOWN && mount != Mount.LOST;
  }

  /** Throws unless the placed file is what was written. */
  void check(File stored) throws FileNotFoundException {
    if (unreadable.contains(stored)) {
      throw new FileNotFoundException(stored + " was lost: a read of it has failed");
    }
    stampOf(stored).check(stored, mountOf(dirs.volumeOf(stored.getPath())));
  }

  void readFailed(File stored) {
    int volume = dirs.volumeOf(stored.getPath());
    if (unreadable.size() < MAX_UNREADABLE_FILES) {
      unreadable.add(stored);
      test(volume);
    } else if (dirs.isFlash(volume)) {
      markFailed(volume);
    }
  }

  /**
   * Finds out, after an I/O error, whether the whole drive is dead. An engine can use up a task's
   * retries in the second that the NodeManager takes to notice.
   */
  void test(int volume) {
    if (!dirs.isFlash(volume) || mountOf(volume) == Mount.LOST) {
      return;
    }
    File probe = new File(dirs.appDir(volume), ".probe-" + dirs.unique());
    try (FileOutputStream out = new FileOutputStream(probe)) {
      out.write(0);
      out.getFD().sync();
    } catch (IOException e) {
      if (!isFull(e, volume)) {
        markFailed(volume);
      }
    }
    probe.delete();
  }

  /** Whether a write failed for want of room, so that the bytes before it are good. */
  boolean isFull(IOException failure, int volume) {
    String message = String.valueOf(failure.getMessage());
    File dir = dirs.appDir(volume);
    return message.contains("No space left")
        || message.contains("quota exceeded")
        // The system's messages follow the locale.
        || (!(failure instanceof ClosedChannelException)
            && dir.getTotalSpace() > 0
            && dir.getUsableSpace() < FULL_BYTES);
  }

  static Stamp stampOf(File stored) {
    return requireNonNull(Stamp.of(stored.getPath()));
  }

  private void markFailed(int volume) {
    long id = idOf(volume);
    // A dir that is gone says nothing about the drive on which it will be made again.
    if (id != Mount.LOST) {
      failedMounts.put(volume, id);
    }
  }

  private long idOf(int volume) {
    Mount mount = mounts[volume];
    if (mount == null) {
      // Two threads may each make one, which does no harm.
      mount = new Mount(dirs.appDir(volume).toPath());
      mounts[volume] = mount;
    }
    return mount.id();
  }
}
