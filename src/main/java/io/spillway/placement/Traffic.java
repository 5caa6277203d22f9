package io.spillway.placement;

/** A block device's running totals, for all of its users. */
public final class Traffic {
  /** For a filesystem that has no block device. */
  public static final Traffic UNKNOWN = new Traffic(0, 0, 0, 0);

  public final long readBytes;
  public final long writtenBytes;
  public final long busyMillis;
  public final long operations;

  public Traffic(long readBytes, long writtenBytes, long busyMillis, long operations) {
    this.readBytes = readBytes;
    this.writtenBytes = writtenBytes;
    this.busyMillis = busyMillis;
    this.operations = operations;
  }

  /** A counter that has wrapped or been reset counts as 0. */
  public Traffic since(Traffic before) {
    return new Traffic(
        Math.max(0, readBytes - before.readBytes),
        Math.max(0, writtenBytes - before.writtenBytes),
        Math.max(0, busyMillis - before.busyMillis),
        Math.max(0, operations - before.operations));
  }
}
