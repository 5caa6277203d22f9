package io.spillway.volume;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Splitter;
import io.spillway.placement.Health;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.util.Shell;
import org.jspecify.annotations.Nullable;

/**
 * Finds out by writing what a look cannot: that a filesystem is dead, read-only, hung or short of
 * inodes. One thread runs it, and any may ask for the verdict.
 */
public final class WriteTest {
  private static final String FILE = ".spillway-probe";
  private static final long LOW_FREE_BYTES = 1 << 20;

  /** Running containers and launches under way keep this many inodes, or 2% if that is more. */
  private static final long LOW_FREE_INODES = 128;

  private final Path dir;
  private final boolean flash;
  private volatile Health verdict = Health.READY;
  private volatile @Nullable Long startedAt;
  private int rounds;

  public WriteTest(Path dir, boolean flash) {
    this.dir = dir;
    this.flash = flash;
  }

  /** How often to {@link #run}. On a hard disk each round costs a few seeks. */
  public long periodMillis() {
    return flash ? 100 : 5000;
  }

  public void run() {
    boolean thorough = flash && rounds++ % 10 == 0;
    if (flash && !thorough && verdict != Health.READY) {
      return;
    }
    startedAt = System.nanoTime();
    try {
      verdict = test(thorough || verdict != Health.READY);
    } finally {
      startedAt = null;
    }
  }

  /** Forgets a filesystem that is no longer there. */
  public void reset() {
    verdict = Health.READY;
    rounds = 0;
  }

  public Health verdict() {
    Long since = startedAt;
    // A busy hard disk can keep a healthy write waiting for many seconds.
    boolean hung = since != null && System.nanoTime() - since > SECONDS.toNanos(flash ? 3 : 60);
    return hung ? Health.SILENT : verdict;
  }

  private Health test(boolean thorough) {
    if (!thorough && creates()) {
      return Health.READY;
    }
    // An overwrite needs no room, once the file is there.
    if (!overwrites()) {
      return dir.toFile().getTotalSpace() > 0 && lacksRoom() ? Health.FULL : Health.FAILED;
    }
    return !lacksRoom() && creates() ? Health.READY : Health.FULL;
  }

  // A dir, since every launch makes one, and it takes a block as well as an inode.
  private boolean creates() {
    try {
      Files.delete(Files.createDirectories(dir.resolve(FILE + ".dir")));
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  // Synchronous, so that it reaches the device, and in place, so that the journal is not forced.
  private boolean overwrites() {
    try (RandomAccessFile file = new RandomAccessFile(dir.resolve(FILE).toFile(), "rwd")) {
      file.write(new byte[1]);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private boolean lacksRoom() {
    if (dir.toFile().getUsableSpace() < LOW_FREE_BYTES) {
      return true;
    }
    try {
      // Java has no call that counts inodes.
      String counts =
          Shell.execCommand("stat", "-f", "-c", "%c %d", dir.toAbsolutePath().toString());
      List<String> allAndFree = Splitter.on(' ').splitToList(counts.trim());
      long all = Long.parseLong(allAndFree.get(0));
      long low = Math.max(LOW_FREE_INODES, all / 50) * (verdict == Health.FULL ? 2 : 1);
      return all > 0 && Long.parseUnsignedLong(allAndFree.get(1)) < Math.min(low, all / 2);
    } catch (IOException | NumberFormatException e) {
      return false;
    }
  }
}
