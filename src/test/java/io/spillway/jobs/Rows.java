package io.spillway.jobs;

import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** The rows of the test jobs. */
final class Rows {
  private Rows() {}

  /** A hundred bytes or so that hardly compress. */
  static String value(long key) {
    SplittableRandom random = new SplittableRandom(key);
    StringBuilder value = new StringBuilder();
    for (int word = 0; word < 8; word++) {
      value.append(Long.toString(random.nextLong() >>> 1, 36));
    }
    return value.toString();
  }

  static long digestOfRange(long firstKey, long count) {
    return LongStream.range(firstKey, firstKey + count).map(key -> digest(key, value(key))).sum();
  }

  /** Sums of these are equal for equal sets of rows, in any order. */
  static long digest(long key, String value) {
    return new SplittableRandom(key << 32 ^ value.hashCode()).nextLong();
  }
}
