package io.spillway.sizing;

import org.HdrHistogram.Histogram;

/** How long a figure spent at each value, kept in bounded memory and to within 1%. */
final class Distribution {
  /** The histogram holds whole numbers, so fractions such as a disk's utilisation are scaled up. */
  private static final double PARTS = 1000;

  /** Two significant digits give the precision of 1%. */
  private static final int DIGITS = 2;

  /** The histogram cannot hold values near the largest long. */
  private static final double LARGEST_VALUE = 1e18;

  /** A record that spans a long pause of the node must not outweigh all the others. */
  private static final long LONGEST_SECONDS = 3600;

  private final Histogram histogram = new Histogram(DIGITS);
  private double sum;
  private double max;

  void add(double value, double seconds) {
    long weight = Math.max(1, Math.min((long) seconds, LONGEST_SECONDS));
    histogram.recordValueWithCount((long) Math.min(value * PARTS, LARGEST_VALUE), weight);
    sum += value * weight;
    max = Math.max(max, value);
  }

  Distribution plus(Distribution other) {
    histogram.add(other.histogram);
    sum += other.sum;
    max = Math.max(max, other.max);
    return this;
  }

  boolean isEmpty() {
    return histogram.getTotalCount() == 0;
  }

  double percentile(double percent) {
    return Math.min(max, histogram.getValueAtPercentile(percent) / PARTS);
  }

  double mean() {
    return sum / Math.max(1, histogram.getTotalCount());
  }

  double max() {
    return max;
  }
}
