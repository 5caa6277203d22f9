package io.spillway.window;

import java.util.Arrays;

/** A set of byte ranges in bounded memory. When there are too many, it closes the smallest gap. */
final class Ranges {
  private static final int MAX_RANGES = 16;
  private static final long[] NONE = {};

  /** The start and the end of each range, in order. */
  private long[] bounds = NONE;

  void add(long start, long end) {
    int first = 0;
    while (first < bounds.length && bounds[first + 1] < start) {
      first += 2;
    }
    int after = first;
    while (after < bounds.length && bounds[after] <= end) {
      after += 2;
    }
    boolean joins = after > first;
    replace(
        first,
        after,
        joins ? Math.min(start, bounds[first]) : start,
        joins ? Math.max(end, bounds[after - 1]) : end);
    if (bounds.length > 2 * MAX_RANGES) {
      closeSmallestGap();
    }
  }

  void clear() {
    bounds = NONE;
  }

  /** The first offset from this one on that is in no range. */
  long skip(long offset) {
    for (int at = 0; at < bounds.length && bounds[at] <= offset; at += 2) {
      if (offset < bounds[at + 1]) {
        return bounds[at + 1];
      }
    }
    return offset;
  }

  /** Where the last range that ends by this offset ends, or 0. */
  long lastEndUpTo(long offset) {
    long end = 0;
    for (int at = 1; at < bounds.length && bounds[at] <= offset; at += 2) {
      end = bounds[at];
    }
    return end;
  }

  /** Where the first range from this offset on starts, or the largest number. */
  long nextStartFrom(long offset) {
    for (int at = 0; at < bounds.length; at += 2) {
      if (bounds[at] >= offset) {
        return bounds[at];
      }
    }
    return Long.MAX_VALUE;
  }

  long totalBytes() {
    long bytes = 0;
    for (int at = 0; at < bounds.length; at += 2) {
      bytes += bounds[at + 1] - bounds[at];
    }
    return bytes;
  }

  int count() {
    return bounds.length / 2;
  }

  private void closeSmallestGap() {
    int best = 2;
    for (int at = 4; at < bounds.length; at += 2) {
      best = bounds[at] - bounds[at - 1] < bounds[best] - bounds[best - 1] ? at : best;
    }
    replace(best - 2, best + 2, bounds[best - 2], bounds[best + 1]);
  }

  private void replace(int first, int after, long start, long end) {
    if (after - first != 2) {
      long[] resized = Arrays.copyOf(bounds, bounds.length + 2 - (after - first));
      System.arraycopy(bounds, after, resized, first + 2, bounds.length - after);
      bounds = resized;
    }
    bounds[first] = start;
    bounds[first + 1] = end;
  }
}
