package io.spillway.placement;

/** One probe of a volume's filesystem. */
public final class Reading {
  final Health health;
  final long device;
  final long capacityBytes;

  /** Counted as YARN counts it: blocks reserved for root are used. */
  final long usedBytes;

  private Reading(Health health, long device, long capacityBytes, long usedBytes) {
    this.health = health;
    this.device = device;
    this.capacityBytes = capacityBytes;
    this.usedBytes = usedBytes;
  }

  public static Reading of(long device, long capacityBytes, long usableBytes) {
    return new Reading(Health.READY, device, capacityBytes, capacityBytes - usableBytes);
  }

  public static Reading unusable(Health health) {
    return new Reading(health, -1, 0, 0);
  }

  public Health health() {
    return health;
  }
}
