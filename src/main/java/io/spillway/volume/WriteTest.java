package io.spillway.volume;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.placement.Health;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Finds out by writing what a look cannot: that a filesystem is dead, read-only, hung or short of
 * inodes. One thread runs it, and any may ask for the verdict.
 */
public final class WriteTest {
  private static final String FILE = ".spillway-probe";

  /** The dir that is made and deleted again. */
  public static final String DIR = FILE + ".dir";

  private static final long LOW_FREE_BYTES = 1 << 20;

  private static final long FLASH_MILLIS = 100;
  private static final long HDD_MILLIS = 5000;

  /** How often a round on flash writes through to the device. */
  private static final long THOROUGH_NANOS = SECONDS.toNanos(1);

  private static final long FLASH_HUNG_SECONDS = 3;

  /** A busy hard disk can keep a healthy write waiting for many seconds. */
  private static final long HDD_HUNG_SECONDS = 60;

  private final Path dir;
  private final boolean flash;
  private final Inodes inodes;
  private volatile Health verdict = Health.READY;
  private volatile @Nullable Long startedAt;
  private long thoroughDueAt = System.nanoTime();

  public WriteTest(Path dir, boolean flash) {
    this.dir = dir;
    this.flash = flash;
    inodes = new Inodes(dir);
  }

  /** How often to {@link #run}. On a hard disk each round costs a few seeks. */
  public long periodMillis() {
    return flash ? FLASH_MILLIS : HDD_MILLIS;
  }

  public void run() {
    long now = System.nanoTime();
    boolean thorough = flash && now - thoroughDueAt >= 0;
    if (thorough) {
      thoroughDueAt = now + THOROUGH_NANOS;
    } else if (flash && verdict != Health.READY) {
      return;
    }
    startedAt = now;
    try {
      verdict = test(thorough || verdict != Health.READY);
    } finally {
      startedAt = null;
    }
  }

  /** Forgets a filesystem that is no longer there. */
  public void reset() {
    verdict = Health.READY;
    thoroughDueAt = System.nanoTime();
  }

  public Health verdict() {
    Long since = startedAt;
    long limit = SECONDS.toNanos(flash ? FLASH_HUNG_SECONDS : HDD_HUNG_SECONDS);
    boolean hung = since != null && System.nanoTime() - since > limit;
    return hung ? Health.SILENT : verdict;
  }

  private Health test(boolean thorough) {
    if (!thorough && creates()) {
      return Health.READY;
    }
    // An overwrite needs no room, once the file is there.
    if (!overwrites()) {
      return dir.toFile().getTotalSpace() > 0 && lacksRoom(true) ? Health.FULL : Health.FAILED;
    }
    return !lacksRoom(false) && creates() ? Health.READY : Health.FULL;
  }

  // A dir, since every launch makes one, and it takes a block as well as an inode.
  private boolean creates() {
    try {
      Files.delete(Files.createDirectories(dir.resolve(DIR)));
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

  private boolean lacksRoom(boolean suspected) {
    return dir.toFile().getUsableSpace() < LOW_FREE_BYTES || inodes.areLow(suspected);
  }
}
