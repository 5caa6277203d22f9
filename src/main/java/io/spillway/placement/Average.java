package io.spillway.placement;

/** An average that follows the latest few samples. */
final class Average {
  /** The last five samples make up five sixths of the average, so a new stage soon shows. */
  private static final double WEIGHT = 0.3;

  private double value = Double.NaN;

  void add(double sample) {
    value = Double.isNaN(value) ? sample : value + WEIGHT * (sample - value);
  }

  double or(double withoutSamples) {
    return Double.isNaN(value) ? withoutSamples : value;
  }
}
