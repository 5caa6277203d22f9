package io.spillway.sizing;

/** What did not fit on a drive, in bytes or as a share of all that was written. */
final class Overflow {
  final double all;

  /** The part that is shuffle output. */
  final double output;

  Overflow(double all, double output) {
    this.all = all;
    this.output = output;
  }

  Overflow plus(Overflow other) {
    return new Overflow(all + other.all, output + other.output);
  }

  Overflow times(double factor) {
    return new Overflow(all * factor, output * factor);
  }
}
