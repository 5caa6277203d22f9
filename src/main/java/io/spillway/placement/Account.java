package io.spillway.placement;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.protocol.Kind;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ledger's account of one application, and what it has learnt. Its lock guards this. */
final class Account {
  /** On a hard disk a seek takes as long as moving this much: 8 ms at 200 MB/s. */
  private static final double SEEK_BYTES = 1.6e6;

  /** An index has 8 bytes a partition in Spark, and 24 in MapReduce and Tez. */
  private static final double INDEX_BYTES_PER_SEGMENT = 16;

  private static final long ACTIVE_NANOS = SECONDS.toNanos(10);

  final String user;

  /** What the journal calls it. */
  final int number;

  final Map<Reason, Long> writtenBytes = new EnumMap<>(Reason.class);

  /** What the application holds on each volume. */
  final long[] heldBytes;

  final long[] writtenSinceScanBegan;

  /** The files that it is writing on each volume. */
  final int[] openFiles;

  /** Its files that are expected to be deleted by the task that writes them. */
  final Demand shortLived = new Demand();

  /** The files of the applications that save more hard-disk time with the same flash. */
  final Demand denserApplications = new Demand();

  private final List<Volume> flash;
  private final long startedAt;
  private final Map<Kind, SizeHistory> sizes = new EnumMap<>(Kind.class);
  private final Average outputBytes = new Average();
  private final Average indexBytes = new Average();

  /** The share of its spills that were kept, as output, instead of being deleted. */
  private final Average spillsKept = new Average();

  long promisedFlashBytes;
  double recentOverflowBytes;

  /** How much more flash it is due under its fair share, and has use for. */
  long dueBytes;

  /** That figure while it is being refused flash, or else 0. */
  long owedBytes;

  long activeAt;
  long readAt;

  /** Whether the last division of flash counted it. */
  boolean hasShare;

  boolean hasFailedHere;

  /** The one agent that moves this application's cold MapReduce and Tez output. */
  @Nullable Session mover;

  Account(String user, int number, int volumes, List<Volume> flash, long now) {
    this.number = number;
    this.flash = flash;
    this.user = user;
    heldBytes = new long[volumes];
    openFiles = new int[volumes];
    writtenSinceScanBegan = new long[volumes];
    startedAt = now;
    activeAt = now - ACTIVE_NANOS;
    readAt = now;
  }

  SizeHistory sizes(Kind kind) {
    return sizes.computeIfAbsent(kind, unused -> new SizeHistory());
  }

  long flashBytes() {
    long bytes = promisedFlashBytes;
    for (Volume volume : flash) {
      bytes += heldBytes[volume.index];
    }
    return bytes;
  }

  boolean isActive(long now) {
    return now - activeAt < ACTIVE_NANOS;
  }

  /** Whether a file of this kind is likely to stay until the application ends. */
  boolean isLasting(Kind kind) {
    return kind == Kind.OUTPUT
        || kind == Kind.CACHE
        || (kind == Kind.SPILL && spillsKept.or(0) > 0.5);
  }

  boolean isShortLived(Kind kind) {
    return isIntermediate(kind) && !isLasting(kind);
  }

  /** Whether only the task that writes such a file reads it. */
  static boolean isIntermediate(Kind kind) {
    return kind == Kind.SPILL || kind == Kind.FETCH || kind == Kind.PARTITION;
  }

  /** Until an application has deleted a spill, its spills may all be going to become output. */
  boolean isProvenShortLived(Kind kind) {
    return kind != Kind.SPILL || spillsKept.or(1) <= 0.5;
  }

  void finishedFile(Kind kind, long bytes) {
    if (kind == Kind.OUTPUT) {
      outputBytes.add((double) bytes);
    } else if (kind == Kind.INDEX) {
      indexBytes.add((double) bytes);
    }
  }

  void deletedSpill() {
    spillsKept.add(0);
  }

  void keptSpill() {
    spillsKept.add(1);
    if (isLasting(Kind.SPILL)) {
      // What was taken for a demand that would come back was output.
      shortLived.forgetPeaks();
    }
  }

  /** The number of segments in each of its outputs, or 0 if that is not known yet. */
  double segments() {
    return indexBytes.or(0) / INDEX_BYTES_PER_SEGMENT;
  }

  /** The hard-disk time that a byte costs, where writing it and reading it in sequence costs 1. */
  double valuePerByte(Kind kind) {
    if (kind == Kind.INDEX) {
      return Double.POSITIVE_INFINITY;
    }
    if (!isLasting(kind)) {
      return 1;
    }
    double seeksPerByte = segments() / outputBytes.or(Double.POSITIVE_INFINITY);
    // Below this size, read-ahead serves neighbouring segments with one seek.
    return 1 + SEEK_BYTES / 2 * Math.min(seeksPerByte, 1.0 / (64 << 10));
  }

  /**
   * The time that its output holds flash for each unit of value. An application is taken to have as
   * long to live as it has lived, which is how the lengths of jobs are spread.
   */
  long outputNanosPerValue(long now) {
    return (long) ((double) (now - startedAt) / valuePerByte(Kind.OUTPUT));
  }
}
