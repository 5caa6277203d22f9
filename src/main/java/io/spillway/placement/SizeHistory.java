package io.spillway.placement;

import io.spillway.protocol.Message;

/** How large one application's files of one kind have turned out, with and without a hint. */
final class SizeHistory {
  private static final double MAX_RATIO = 16;

  private final Average unhintedBytes = new Average();
  private final Average ratioToHint = new Average();

  void record(long hintBytes, long actualBytes) {
    if (hintBytes > 0) {
      ratioToHint.add(Math.min(MAX_RATIO, (double) actualBytes / hintBytes));
    } else {
      unhintedBytes.add((double) Math.min(actualBytes, Message.MAX_AMOUNT));
    }
  }

  /** The likely size of the next file, or 0 when nothing is known. */
  long expect(long hintBytes) {
    return hintBytes > 0
        ? Math.max(1, (long) (hintBytes * ratioToHint.or(1)))
        : (long) unhintedBytes.or(0);
  }
}
