package io.spillway.history;

/** What the history records for each minute. The order is part of the stored format. */
public enum Figure {
  /** A node's last record before it stops is shorter than a minute. */
  SECONDS,
  /** This is the most that running applications' dirs held during the minute. */
  TEMPORARY_BYTES,
  WRITTEN_BYTES,
  WRITTEN_ON_HDD_BYTES,
  HDDS,
  HDD_BYTES,
  HDD_OPERATIONS,
  HDD_BUSY_SECONDS,
  FLASH_DRIVES,
  FLASH_BYTES,
  FLASH_OPERATIONS,
  FLASH_BUSY_SECONDS,
  FLASH_CAPACITY_BYTES,
  CPU_SHARE,
  /** The part of the written bytes that no drive would take. Format 1 lacks it. */
  UNPLACED_BYTES;

  /**
   * The figures of the hard disks or of the flash drives, each summed over all of the node's drives
   * of that tier. They include HDFS's traffic.
   */
  public enum Tier {
    HDD(HDDS, HDD_BYTES, HDD_OPERATIONS, HDD_BUSY_SECONDS),
    FLASH(FLASH_DRIVES, FLASH_BYTES, FLASH_OPERATIONS, FLASH_BUSY_SECONDS);

    public final Figure drives;
    public final Figure bytes;
    public final Figure operations;
    public final Figure busySeconds;

    Tier(Figure drives, Figure bytes, Figure operations, Figure busySeconds) {
      this.drives = drives;
      this.bytes = bytes;
      this.operations = operations;
      this.busySeconds = busySeconds;
    }
  }
}
