package io.spillway.placement;

/** The space that some class of files takes on all volumes, and the part that is on flash. */
final class Demand {
  private final Peaks peaks = new Peaks();
  private long bytes;
  private long flashBytes;

  long flashBytes() {
    return flashBytes;
  }

  void change(long deltaBytes, boolean flash, long now) {
    set(bytes + deltaBytes, flashBytes + (flash ? deltaBytes : 0), now);
  }

  void set(long newBytes, long newFlashBytes, long now) {
    // The old level lasted until now, so it counts as a peak of this moment too.
    peaks.record(now, Math.max(bytes, newBytes));
    bytes = newBytes;
    flashBytes = newFlashBytes;
  }

  /** The flash that the class would lack if it returned to its peak since this time. */
  long unmetSince(long time) {
    return Math.max(bytes, peaks.since(time)) - flashBytes;
  }

  void forgetPeaks() {
    peaks.clear();
  }
}
