package io.spillway.placement;

import io.spillway.protocol.Message;

/** How large one application's files of one kind have turned out, with and without a hint. */
final class SizeHistory {
  private static final double WEIGHT = 0.3;
  private static final double MAX_RATIO = 16;

  private double unhintedBytes = Double.NaN;
  private double ratioToHint = Double.NaN;

  void record(long hintBytes, long actualBytes) {
    if (hintBytes > 0) {
      ratioToHint = blend(ratioToHint, Math.min(MAX_RATIO, (double) actualBytes / hintBytes));
    } else {
      unhintedBytes = blend(unhintedBytes, (double) actualBytes);
    }
  }

  /** The likely size of the next file, or 0 when nothing is known. */
  long expect(long hintBytes) {
    if (hintBytes > 0) {
      return Double.isNaN(ratioToHint) ? hintBytes : Math.max(1, (long) (hintBytes * ratioToHint));
    }
    return Double.isNaN(unhintedBytes) ? 0 : (long) Math.min(unhintedBytes, Message.MAX_AMOUNT);
  }

  private static double blend(double average, double sample) {
    return Double.isNaN(average) ? sample : average + WEIGHT * (sample - average);
  }
}
