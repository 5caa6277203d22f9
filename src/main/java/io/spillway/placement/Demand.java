package io.spillway.placement;

/** The space that an application's short-lived files take on all volumes, and the part on flash. */
final class Demand {
  private long bytes;
  private long flashBytes;

  // The peak is kept for this period of Recent.NANOS, and for the one before.
  private long period;
  private long peakBytes;
  private long earlierPeakBytes;

  long flashBytes() {
    return flashBytes;
  }

  void change(long deltaBytes, boolean flash, long now) {
    advanceTo(now);
    bytes += deltaBytes;
    flashBytes += flash ? deltaBytes : 0;
    peakBytes = Math.max(peakBytes, bytes);
  }

  /** The most that the files have taken in the last minute or two. */
  long peakBytes(long now) {
    advanceTo(now);
    return Math.max(peakBytes, earlierPeakBytes);
  }

  void forgetPeaks() {
    peakBytes = bytes;
    earlierPeakBytes = 0;
  }

  private void advanceTo(long now) {
    long current = Math.floorDiv(now, Recent.NANOS);
    if (current != period) {
      earlierPeakBytes = current == period + 1 ? peakBytes : bytes;
      peakBytes = bytes;
      period = current;
    }
  }
}
