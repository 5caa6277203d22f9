package io.spillway.volume;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.common.collect.ImmutableList;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;

/**
 * How much of a day's allowance of writes a drive has used: a bucket that the device's own counter
 * fills and time drains. It is stored, so that restarts and reboots do not empty it.
 */
public final class WriteBudget {
  private static final String VERSION = "1";
  private static final double DAY_MILLIS = TimeUnit.DAYS.toMillis(1);
  private static final long STORE_EVERY_MILLIS = MINUTES.toMillis(1);

  /** Others' writes can overspend the budget, and are forgiven beyond this. */
  private static final double MAX_DAYS_OF_DEBT = 7;

  private final Path file;
  private final String bootId;
  private double spentBytes;

  /** The counter at the last update, or -1 before the first. */
  private long counterBytes = -1;

  private long updatedAtMillis;
  private long storedAtMillis;

  /** Takes the file that holds the state, which is not on the drive, and the kernel's boot id. */
  public WriteBudget(Path file, String bootId) {
    this.file = file;
    this.bootId = bootId;
  }

  public void load() throws IOException {
    if (!Files.exists(file)) {
      return;
    }
    Properties stored = new Properties();
    stored.load(new ByteArrayInputStream(Files.readAllBytes(file)));
    if (!VERSION.equals(stored.getProperty("version"))) {
      throw new IOException(file + " is not a write budget of version " + VERSION);
    }
    updatedAtMillis = Long.parseLong(stored.getProperty("updatedAtMillis"));
    spentBytes = Long.parseLong(stored.getProperty("spentBytes"));
    // The kernel's counters start again at boot.
    boolean sameBoot = bootId.equals(stored.getProperty("bootId"));
    counterBytes = sameBoot ? Long.parseLong(stored.getProperty("counterBytes")) : 0;
  }

  /** Returns the share of a day's budget that is spent, which may be more than 1. */
  public double update(long writtenBytes, double bytesPerDay, long nowMillis) {
    if (counterBytes >= 0) {
      long written = writtenBytes >= counterBytes ? writtenBytes - counterBytes : writtenBytes;
      double earned = bytesPerDay * (double) Math.max(0, nowMillis - updatedAtMillis) / DAY_MILLIS;
      spentBytes =
          Math.min(
              Math.max(0, spentBytes + (double) written - earned), MAX_DAYS_OF_DEBT * bytesPerDay);
    }
    counterBytes = writtenBytes;
    updatedAtMillis = nowMillis;
    return spentBytes / bytesPerDay;
  }

  /** What is written while there is no budget is not held against the next. */
  public void pause() {
    counterBytes = -1;
    spentBytes = 0;
  }

  public void storeIfDue() throws IOException {
    if (Math.abs(updatedAtMillis - storedAtMillis) < STORE_EVERY_MILLIS) {
      return;
    }
    storedAtMillis = updatedAtMillis;
    List<String> lines =
        ImmutableList.of(
            "version=" + VERSION,
            "bootId=" + bootId,
            "counterBytes=" + counterBytes,
            "spentBytes=" + (long) spentBytes,
            "updatedAtMillis=" + updatedAtMillis);
    Files.createDirectories(requireNonNull(file.getParent()));
    WholeFile.write(file, String.join("\n", lines).getBytes(UTF_8), "rw-------");
  }
}
