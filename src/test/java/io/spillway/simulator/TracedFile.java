package io.spillway.simulator;

import io.spillway.placement.WindowSpace;
import io.spillway.protocol.Kind;

/** One file of a trace, and what it would cost on a modelled hard disk. Times are in seconds. */
final class TracedFile {
  static final double HDD_BYTES_PER_SECOND = 200e6;
  static final double SEEK_SECONDS = 0.008;

  final TracedApp app;
  final Kind kind;
  final double createdAt;
  long hintBytes;
  long bytes;
  double finishedAt;
  double taskEndsAt;

  /**
   * When the reducers of its shuffle start. From then on it needs a window if it has overflowed.
   */
  double wantedAt;

  /** It is taken to be read whole at this time. */
  double readAt;

  double deletedAt;

  /** Whether it is a spill that became output when it was finished. */
  boolean promoted;

  /** The pieces in which it is read. */
  long segments = 1;

  TracedFile(TracedApp app, Kind kind, long hintBytes, double createdAt) {
    this.app = app;
    this.kind = kind;
    this.hintBytes = hintBytes;
    this.createdAt = createdAt;
  }

  boolean isOutput() {
    return promoted || kind == Kind.OUTPUT;
  }

  double segmentBytes() {
    return (double) bytes / segments;
  }

  /** The largest window that it can use, or 0 if its segments are no smaller. */
  double bestWindowBytes() {
    double window = Math.min((double) bytes, WindowSpace.MAX_WINDOW_BYTES);
    return window > segmentBytes() ? window : 0;
  }

  double writeSeconds() {
    return bytes / HDD_BYTES_PER_SECOND + SEEK_SECONDS;
  }

  double readSeconds(double windowBytes) {
    return bytes / HDD_BYTES_PER_SECOND
        + SEEK_SECONDS * bytes / Math.max(segmentBytes(), windowBytes);
  }

  /** What flash saves. It gets no credit for the seeks that reading ahead would save anyway. */
  double hddSeconds() {
    return writeSeconds() + readSeconds(bestWindowBytes());
  }
}
