package io.spillway.bench;

import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Repeated measurements of one figure. */
final class Spread {
  private final List<Double> values = new ArrayList<>();

  void add(double value) {
    values.add(value);
  }

  double percentile(int percent) {
    return Quantiles.percentiles().index(percent).compute(values);
  }

  /** The median, with the lowest and the highest in brackets. */
  @Override
  public String toString() {
    return String.format(
        Locale.ROOT, "%.3f (%.3f to %.3f)", percentile(50), percentile(0), percentile(100));
  }
}
