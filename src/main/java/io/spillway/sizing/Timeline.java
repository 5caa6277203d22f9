package io.spillway.sizing;

import java.util.HashMap;
import java.util.Map;

/** A figure over time, in periods that double in length as needed to stay few. */
final class Timeline {
  private static final int MAX_PERIODS = 240;

  /** By each period's start, in units of its length. */
  Map<Long, Spread> periods = new HashMap<>();

  long periodMillis = 60_000;

  void add(long millis, double value, double seconds) {
    periods
        .computeIfAbsent(Math.floorDiv(millis, periodMillis), unused -> new Spread())
        .add(value, seconds);
    while (periods.size() > MAX_PERIODS) {
      Map<Long, Spread> merged = new HashMap<>();
      periods.forEach(
          (period, spread) -> merged.merge(Math.floorDiv(period, 2L), spread, Spread::plus));
      periods = merged;
      periodMillis *= 2;
    }
  }
}
