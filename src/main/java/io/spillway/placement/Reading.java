package io.spillway.placement;

/** One probe of a volume's filesystem. */
public final class Reading {
  final Health health;
  final long device;
  final long capacityBytes;

  /** Blocks that are reserved for root count as used, as they do for YARN. */
  final long usedBytes;

  final Traffic traffic;

  private Reading(Health health, long device, long capacityBytes, long usedBytes, Traffic traffic) {
    this.traffic = traffic;
    this.health = health;
    this.device = device;
    this.capacityBytes = capacityBytes;
    this.usedBytes = usedBytes;
  }

  public static Reading of(long device, long capacityBytes, long usableBytes, Traffic traffic) {
    return new Reading(Health.READY, device, capacityBytes, capacityBytes - usableBytes, traffic);
  }

  public static Reading unusable(Health health) {
    return new Reading(health, -1, 0, 0, Traffic.UNKNOWN);
  }

  /** The same figures, for a filesystem that a closer look has found in this health. */
  public Reading with(Health found) {
    return new Reading(found, device, capacityBytes, usedBytes, traffic);
  }

  /** The share of the filesystem that is used. */
  public double usedShare() {
    return (double) usedBytes / capacityBytes;
  }

  public boolean isUnder(Ceiling ceiling) {
    return usedBytes < ceiling.ofFilesystem(capacityBytes);
  }

  public Health health() {
    return health;
  }
}
