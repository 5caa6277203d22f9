package io.spillway.placement;

/** The space that some class of files takes on both tiers, and the part of it that is on flash. */
final class Demand {
  private final Peaks peaks = new Peaks();
  long bytes;
  long flashBytes;

  void change(long deltaBytes, boolean flash, long now) {
    set(bytes + deltaBytes, flashBytes + (flash ? deltaBytes : 0), now);
  }

  void set(long newBytes, long newFlashBytes, long now) {
    // The old level held until now.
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
