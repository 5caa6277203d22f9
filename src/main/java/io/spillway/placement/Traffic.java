package io.spillway.placement;

/** A block device's running totals, for all of its users. */
public final class Traffic {
  /** For a filesystem that has no block device. */
  public static final Traffic UNKNOWN = new Traffic(0, 0, 0);

  public final long readBytes;
  public final long writtenBytes;
  final long busyMillis;

  public Traffic(long readBytes, long writtenBytes, long busyMillis) {
    this.readBytes = readBytes;
    this.writtenBytes = writtenBytes;
    this.busyMillis = busyMillis;
  }
}
