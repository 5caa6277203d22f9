package io.spillway.placement;

import io.spillway.protocol.Kind;
import java.util.EnumMap;
import java.util.Map;

/** What one application's finished files say about its next ones. */
final class FileProfile {
  static final double HDD_BYTES_PER_SECOND = 200e6;

  /** On a hard disk a seek takes as long as moving this much. */
  static final double SEEK_BYTES = 0.008 * HDD_BYTES_PER_SECOND;

  /** Every byte is written once and read once, and value is measured against those two passes. */
  private static final int PASSES_PER_BYTE = 2;

  /** Read-ahead serves neighbouring segments with one seek, so smaller ones cost no more. */
  private static final double READ_AHEAD_BYTES = 64 << 10;

  /** Spills count as output once more than this share of the recent ones have become output. */
  private static final double MOSTLY_KEPT = 0.5;

  private final Map<Kind, SizeHistory> sizes = new EnumMap<>(Kind.class);
  private final Average outputBytes = new Average();
  private final Average indexBytes = new Average();

  /** The share of spills that were renamed to be output instead of being deleted. */
  private final Average spillsKept = new Average();

  /** Whether only the task that writes such a file reads it. */
  static boolean isIntermediate(Kind kind) {
    return kind == Kind.SPILL || kind == Kind.FETCH || kind == Kind.PARTITION;
  }

  void learnSize(Kind kind, long hintBytes, long actualBytes) {
    sizesOf(kind).record(hintBytes, actualBytes);
  }

  /** The likely size of the next file, or 0 when nothing is known. */
  long expectedBytes(Kind kind, long hintBytes) {
    return sizesOf(kind).expect(hintBytes);
  }

  /** Outputs and their indexes together give the size of a segment. */
  void learnSegments(Kind kind, long fileBytes) {
    if (kind == Kind.OUTPUT) {
      outputBytes.add((double) fileBytes);
    } else if (kind == Kind.INDEX) {
      indexBytes.add((double) fileBytes);
    }
  }

  void deletedSpill() {
    spillsKept.add(0);
  }

  void keptSpill(long bytes) {
    spillsKept.add(1);
    learnSegments(Kind.OUTPUT, bytes);
  }

  /** Whether a file of this kind is likely to stay until the application ends. */
  boolean isLasting(Kind kind) {
    return kind == Kind.OUTPUT
        || kind == Kind.CACHE
        || kind == Kind.SEQUENTIAL
        || (kind == Kind.SPILL && spillsKept.or(0) > MOSTLY_KEPT);
  }

  boolean isShortLived(Kind kind) {
    return isIntermediate(kind) && !isLasting(kind);
  }

  /** Until an application has deleted a spill, any of its spills may yet become output. */
  boolean mayBecomeOutput(Kind kind) {
    return kind == Kind.SPILL && spillsKept.or(1) > MOSTLY_KEPT;
  }

  /** The size of its outputs, or 0 if that is not known yet. */
  double outputBytes() {
    return outputBytes.or(0);
  }

  /** The number of segments in each output, one for each reducer, or 0 if that is not known yet. */
  double segments() {
    return indexBytes.or(0) / Journal.INDEX_BYTES_PER_SEGMENT;
  }

  /** The hard-disk time that a byte costs, where writing it and reading it in sequence costs 1. */
  double valuePerByte(Kind kind) {
    if (kind == Kind.INDEX) {
      return Double.POSITIVE_INFINITY;
    }
    if (!isLasting(kind) || kind == Kind.SEQUENTIAL) {
      return 1;
    }
    double seeksPerByte = segments() / outputBytes.or(Double.POSITIVE_INFINITY);
    return 1 + SEEK_BYTES / PASSES_PER_BYTE * Math.min(seeksPerByte, 1 / READ_AHEAD_BYTES);
  }

  private SizeHistory sizesOf(Kind kind) {
    return sizes.computeIfAbsent(kind, unused -> new SizeHistory());
  }
}
