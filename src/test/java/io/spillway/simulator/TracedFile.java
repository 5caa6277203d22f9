package io.spillway.simulator;

import io.spillway.protocol.Kind;

/** One file of a trace. Times are in seconds. */
final class TracedFile {
  private static final double HDD_BYTES_PER_SECOND = 200e6;
  private static final double SEEK_SECONDS = 0.008;

  final String app;
  final Kind kind;
  final long hintBytes;
  final double createdAt;
  long bytes;
  double finishedAt;
  double deletedAt;

  /** Whether it is a spill that became output when it was finished. */
  boolean promoted;

  /** The pieces in which it is read. */
  long segments = 1;

  TracedFile(String app, Kind kind, long hintBytes, double createdAt) {
    this.app = app;
    this.kind = kind;
    this.hintBytes = hintBytes;
    this.createdAt = createdAt;
  }

  /** What writing it once and reading it once cost on a modelled hard disk. */
  double hddSeconds() {
    return 2 * bytes / HDD_BYTES_PER_SECOND + (1 + segments) * SEEK_SECONDS;
  }
}
