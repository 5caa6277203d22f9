package io.spillway.volume;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.util.Shell;

/**
 * Tells whether a filesystem is short of inodes. Java has no call that counts them, so counting
 * starts a process, and is done only when the answer can have changed.
 */
final class Inodes {
  /** Running containers and launches under way keep this many inodes, or 2% if that is more. */
  private static final long LOW_COUNT = 128;

  private static final double LOW_SHARE = 0.02;

  /** More than any filesystem creates. */
  private static final long MOST_USED_PER_SECOND = 500_000;

  private static final long LONGEST_WAIT_SECONDS = 600;

  private final Path dir;
  private boolean low;
  private long countedAt;
  private long safeSeconds;
  private long usableBytesAtCount = -1;

  Inodes(Path dir) {
    this.dir = dir;
  }

  /** Unless it is {@code suspected}, the last count may stand. */
  boolean areLow(boolean suspected) {
    long usableBytes = dir.toFile().getUsableSpace();
    long seconds = NANOSECONDS.toSeconds(System.nanoTime() - countedAt);
    // Many new files take blocks too, if only in their dirs.
    boolean mayHaveRunLow = usableBytes != usableBytesAtCount && seconds >= safeSeconds;
    if (suspected || low || mayHaveRunLow || seconds >= LONGEST_WAIT_SECONDS) {
      countedAt = System.nanoTime();
      usableBytesAtCount = usableBytes;
      count();
    }
    return low;
  }

  private void count() {
    try {
      String counts =
          Shell.execCommand("stat", "-f", "-c", "%c %d", dir.toAbsolutePath().toString());
      List<String> allAndFree = Splitter.on(' ').splitToList(counts.trim());
      long all = Long.parseLong(allAndFree.get(0));
      // Once low, it takes twice as many to count as enough again.
      long needed = Math.max(LOW_COUNT, (long) (all * LOW_SHARE)) * (low ? 2 : 1);
      long spare = Long.parseLong(allAndFree.get(1)) - Math.min(needed, all / 2);
      low = all > 0 && spare < 0;
      safeSeconds = all > 0 ? spare / MOST_USED_PER_SECOND : LONGEST_WAIT_SECONDS;
    } catch (IOException | NumberFormatException e) {
      low = false;
    }
  }
}
