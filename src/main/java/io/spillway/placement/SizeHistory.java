package io.spillway.placement;

import io.spillway.protocol.PlacementService;

/** How large one application's files of one kind have turned out, with and without a hint. */
final class SizeHistory {
  /** One file with a wildly low hint must not inflate the promises of all that follow. */
  private static final double MAX_RATIO = 16;

  private final Average unhintedBytes = new Average();
  private final Average ratioToHint = new Average();

  void record(long hintBytes, long actualBytes) {
    if (hintBytes > 0) {
      ratioToHint.add(Math.min(MAX_RATIO, (double) actualBytes / hintBytes));
    } else {
      unhintedBytes.add((double) Math.min(actualBytes, PlacementService.MAX_BYTES));
    }
  }

  /** The likely size of the next file, or 0 when nothing is known. */
  long expect(long hintBytes) {
    return hintBytes > 0
        ? Math.max(1, (long) (hintBytes * ratioToHint.or(1)))
        : (long) unhintedBytes.or(0);
  }
}
