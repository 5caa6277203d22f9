package io.spillway.placement;

/** A volume's figures at one moment. */
public final class VolumeStatus {
  public final boolean flash;
  public final Health health;
  public final boolean usable;

  /** Equal for volumes on one filesystem. */
  public final long device;

  /** Whether the ceiling and the usage are those of the dir, not of its filesystem. */
  public final boolean sizeCeiling;

  /** Whether the last probe found its filesystem under the ceiling. */
  public final boolean underCeiling;

  public final long capacityBytes;
  public final long ceilingBytes;
  public final long usedBytes;
  public final long reservedBytes;
  public final long peakBytes;

  /** What windows hold or have been promised. */
  public final long windowBytes;

  public final double writeBudgetSpent;
  public final boolean draining;

  /** Whether it is draining and readable, and a scan that can be trusted has found it empty. */
  public final boolean drained;

  public final int applications;
  public final Traffic traffic;

  VolumeStatus(Volume volume, boolean allFlash, long now) {
    flash = volume.flash || allFlash;
    sizeCeiling = volume.hasSizeCeiling();
    health = volume.health(now);
    usable = volume.isUsable(now);
    device = volume.reading().device;
    underCeiling = volume.measuredRoomBytes() > 0;
    capacityBytes = volume.reading().capacityBytes;
    ceilingBytes = volume.ceilingBytes();
    usedBytes = volume.usedBytes();
    reservedBytes = volume.promisedBytes();
    peakBytes = volume.peakBytes();
    windowBytes = volume.windowBytes();
    draining = volume.isDraining();
    drained = volume.isDrained(now);
    applications = volume.applications();
    traffic = volume.reading().traffic;
    writeBudgetSpent = volume.writeBudgetSpent();
  }
}
