package io.spillway.placement;

import static java.util.concurrent.TimeUnit.SECONDS;

/** An amount that fades, so that it stands for about the last minute. */
final class Recent {
  /** The policy's one measure of "lately". Most tasks write a file in this time. */
  static final long NANOS = SECONDS.toNanos(60);

  private double amount;

  void add(double more) {
    amount += more;
  }

  void fade(long elapsedNanos) {
    amount *= Math.exp((double) -elapsedNanos / NANOS);
  }

  double amount() {
    return amount;
  }
}
