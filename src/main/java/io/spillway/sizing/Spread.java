package io.spillway.sizing;

import org.HdrHistogram.Histogram;

/** How a figure was spread over time, in bounded memory and to within 1%. */
final class Spread {
  /** Fractions, such as a disk's utilisation, are kept in these parts of 1. */
  private static final double PARTS = 1000;

  private final Histogram histogram = new Histogram(2);
  private double sum;
  private double max;

  void add(double value, double seconds) {
    long weight = Math.max(1, Math.min((long) seconds, 3600));
    histogram.recordValueWithCount((long) Math.min(value * PARTS, 1e18), weight);
    sum += value * weight;
    max = Math.max(max, value);
  }

  Spread plus(Spread other) {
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
