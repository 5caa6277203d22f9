package io.spillway.placement;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Arrays;

/** The highest that a level has been since any given time, in bounded memory. */
final class Peaks {
  /** This keeps the memory of one level to 2 KB. */
  private static final int MAX_ENTRIES = 128;

  /** A lower level within a second of the last entry is not worth an entry of its own. */
  private static final long GRAIN_NANOS = SECONDS.toNanos(1);

  // Entries are oldest first and their levels fall, since a later level that is as high replaces an
  // entry.
  private long[] times = new long[4];
  private long[] levels = new long[4];
  private int count;

  void record(long now, long level) {
    while (count > 0 && levels[count - 1] <= level) {
      count--;
    }
    if (count > 0 && now - times[count - 1] < GRAIN_NANOS) {
      return;
    }
    if (count == MAX_ENTRIES) {
      halve();
    } else if (count == times.length) {
      times = Arrays.copyOf(times, 2 * count);
      levels = Arrays.copyOf(levels, 2 * count);
    }
    times[count] = now;
    levels[count++] = level;
  }

  long since(long time) {
    for (int entry = 0; entry < count; entry++) {
      if (times[entry] - time >= 0) {
        return levels[entry];
      }
    }
    return 0;
  }

  void clear() {
    count = 0;
  }

  // Each pair becomes its higher level at its later time, which can only overstate a peak.
  private void halve() {
    count /= 2;
    for (int entry = 0; entry < count; entry++) {
      levels[entry] = levels[2 * entry];
      times[entry] = times[2 * entry + 1];
    }
  }
}
