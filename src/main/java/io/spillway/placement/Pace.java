package io.spillway.placement;

/** How fast an application has lately written files that flash could have taken. */
final class Pace {
  private final Recent bytes = new Recent();
  private final Recent lastingBytes = new Recent();
  private final Recent activeNanos = new Recent();

  void wrote(long written, boolean lasting) {
    bytes.add((double) written);
    lastingBytes.add(lasting ? (double) written : 0);
  }

  void pass(long elapsedNanos, boolean active) {
    bytes.fade(elapsedNanos);
    lastingBytes.fade(elapsedNanos);
    activeNanos.fade(elapsedNanos);
    activeNanos.add(active ? (double) Math.min(elapsedNanos, Recent.NANOS) : 0);
  }

  double recentBytes() {
    return bytes.amount();
  }

  double recentLastingBytes() {
    return lastingBytes.amount();
  }

  /** How long it takes to write this much while it is active. */
  double nanosToWrite(long amount) {
    return amount * activeNanos.amount() / Math.max(1, bytes.amount());
  }
}
