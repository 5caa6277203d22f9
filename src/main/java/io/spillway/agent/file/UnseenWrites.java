package io.spillway.agent.file;

import io.spillway.agent.process.ProcessTree;
import io.spillway.protocol.Kind;
import io.spillway.protocol.PlacementService;
import java.io.File;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Counts what the container writes past Spillway's hooks. That is what the kernel says its
 * processes have written, less what has been reported already and what lies in its logs. Growth of
 * the work dir is taken from it first. The rest is put down to the native writers that have just
 * been at work, or else is unknown.
 */
public final class UnseenWrites {
  /** Less than this may be only the ends of pages, and the JVM's own statistics. */
  private static final long MIN_BYTES = 1 << 20;

  /** While nothing is written, databases are looked at only to see whether they have ended. */
  private static final int QUIET_ROUNDS_IN_LOOK = 10;

  private final Placer placer;
  private final Queue<Database> databases = new ConcurrentLinkedQueue<>();

  private volatile @Nullable NativeSpace lastMeasured;
  private @Nullable NativeSpace inWorkDir;
  private @Nullable NativeSpace unknown;
  private long workDirBytes;
  private long logBytes;
  private long quietRounds;
  private long unseenBefore;
  private long lastSumBytes;

  /** Unlike the sum over live processes, this does not fall when one of them ends. */
  private long writtenBytes;

  UnseenWrites(Placer placer) {
    this.placer = placer;
  }

  void add(Database database) {
    databases.add(database);
  }

  /**
   * Reports the writes of another process. What it writes just before it ends shows only here,
   * later.
   */
  public void measured(NativeSpace space, long bytes) {
    space.wrote(bytes);
    space.markActive(bytes);
    lastMeasured = space;
  }

  /**
   * Counts what was unseen in the last round and still is, since other reports may be on their way.
   */
  public synchronized void count() {
    count(unseenBefore);
  }

  public synchronized void countAll() {
    count(Long.MAX_VALUE);
  }

  private void count(long maxBytes) {
    long sum = ProcessTree.writtenBytes(ProcessTree.SELF);
    for (String process : ProcessTree.descendants()) {
      sum += Math.max(0, ProcessTree.writtenBytes(process));
    }
    writtenBytes += Math.max(0, sum - lastSumBytes);
    lastSumBytes = sum;
    if (unseenBytes() >= MIN_BYTES) {
      logBytes = Math.max(logBytes, bytesInLogs());
    }
    long unseen = Math.min(maxBytes, unseenBytes());
    if (unseen >= MIN_BYTES || ++quietRounds % QUIET_ROUNDS_IN_LOOK == 0) {
      databases.removeIf(database -> !database.tend());
    }
    if (unseen >= MIN_BYTES) {
      attribute(unseen - countWorkDir(unseen));
    }
    unseenBefore = unseenBytes();
  }

  private long unseenBytes() {
    return writtenBytes - logBytes - placer.leases.countedBytes();
  }

  private long bytesInLogs() {
    long bytes = 0;
    for (File dir : placer.dirs.logDirs) {
      bytes += Trees.bytesUnder(dir);
    }
    return bytes;
  }

  /** Returns how much of the unseen bytes the work dir accounts for. */
  private long countWorkDir(long unseen) {
    File dir = new File("").getAbsoluteFile();
    int volume = placer.dirs.volumeOf(dir.getPath());
    if (volume == PlacementService.NO_VOLUME) {
      return 0;
    }
    long before = workDirBytes;
    workDirBytes = Trees.bytesUnder(dir);
    long grown = Math.max(0, Math.min(unseen, workDirBytes - before));
    inWorkDir = inWorkDir != null ? inWorkDir : counter(Kind.SCRATCH, volume);
    inWorkDir.wrote(grown);
    inWorkDir.holds(workDirBytes);
    return grown;
  }

  private void attribute(long bytes) {
    Map<NativeSpace, Long> active = new HashMap<>();
    for (Database database : databases) {
      active.put(database.space, database.space.recentBytes());
    }
    NativeSpace last = lastMeasured;
    if (last != null) {
      active.put(last, last.recentBytes());
    }
    long changed = active.values().stream().mapToLong(Long::longValue).sum();
    active.forEach(
        (space, recent) -> space.wrote((long) ((double) bytes * recent / Math.max(1, changed))));
    long hdds = placer.dirs.writableHdds();
    if (changed == 0 && hdds != 0) {
      unknown = unknown != null ? unknown : counter(Kind.UNKNOWN, Long.numberOfTrailingZeros(hdds));
      unknown.wrote(bytes);
    }
  }

  private NativeSpace counter(Kind kind, int volume) {
    return new NativeSpace(placer, kind, placer.leases.observe(kind, volume));
  }
}
