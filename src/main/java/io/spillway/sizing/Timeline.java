package io.spillway.sizing;

import java.util.HashMap;
import java.util.Map;

/** A figure over time, in periods that double in length as needed to stay few. */
final class Timeline {
  /** The chart has a few pixels for each period at this number. */
  private static final int MAX_PERIODS = 240;

  /** The key is a period's start divided by its length. */
  Map<Long, Distribution> periods = new HashMap<>();

  /** Periods start at a minute, which is how often a node records. */
  long periodMillis = 60_000;

  void add(long millis, double value, double seconds) {
    periods
        .computeIfAbsent(Math.floorDiv(millis, periodMillis), unused -> new Distribution())
        .add(value, seconds);
    while (periods.size() > MAX_PERIODS) {
      Map<Long, Distribution> merged = new HashMap<>();
      periods.forEach(
          (period, values) -> merged.merge(Math.floorDiv(period, 2L), values, Distribution::plus));
      periods = merged;
      periodMillis *= 2;
    }
  }
}
