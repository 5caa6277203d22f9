package io.spillway.history;

/** What the history says of each minute. The order is part of its format. */
public enum Figure {
  /** A node's last record before it stops is shorter than a minute. */
  SECONDS,
  /** The most that running applications' dirs held. */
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
  CPU_SHARE;

  /** The figures of one tier's devices, summed, HDFS included. */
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
