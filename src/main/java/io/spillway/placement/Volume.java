package io.spillway.placement;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.ImmutableList;
import java.util.List;

/** The ledger's account of one local dir. The ledger's lock guards it. */
final class Volume {
  private static final long SILENT_AFTER_NANOS = SECONDS.toNanos(3);
  private static final double LOAD_DECAY_NANOS = SECONDS.toNanos(60);

  private static final double TRAFFIC_DECAY_NANOS = SECONDS.toNanos(10);

  final int index;
  final boolean flash;
  Ceiling ceiling;

  /** Whether the operator wants it emptied. */
  boolean draining;

  /** The volumes on the same filesystem, this one included, whose writes fill it too. */
  List<Volume> siblings = ImmutableList.of(this);

  Reading reading = Reading.unusable(Health.SILENT);
  boolean goodInYarn = true;
  long promisedBytes;

  /** What the volume's own dir holds. */
  long heldBytes;

  /** The applications that had a dir on it at the last scan. */
  int applications;

  long peakBytes;

  /** The share of a day's write budget that is spent. */
  double writeBudgetSpent;

  boolean hasBeenTight;

  /** When it last refused a file or was nearly full. */
  long tightAt;

  // The device's own figures, which include HDFS.
  double recentDeviceBytes;
  double recentBusyMillis;

  private long readAt;
  private long writtenSinceReading;
  private long writtenSinceProbeBegan;
  private double recentBytes;

  Volume(int index, boolean flash, Ceiling ceiling) {
    this.index = index;
    this.flash = flash;
    this.ceiling = ceiling;
  }

  void beginProbe() {
    writtenSinceProbeBegan = 0;
  }

  // What was reported while the probe ran may be missing from its reading, so it is counted on top.
  void endProbe(Reading fresh, long now) {
    recentBytes *= Math.exp(-Math.max(0, now - readAt) / LOAD_DECAY_NANOS);
    if (fresh.device == reading.device) {
      enterTraffic(
          fresh.traffic.since(reading.traffic),
          Math.exp(-Math.max(0, now - readAt) / TRAFFIC_DECAY_NANOS));
    }
    reading = fresh;
    readAt = now;
    writtenSinceReading = writtenSinceProbeBegan;
    peakBytes = Math.max(peakBytes, usedBytes());
    if (roomBytes() < ceilingBytes() / 8) {
      markTight(now);
    }
  }

  private void enterTraffic(Traffic done, double decay) {
    recentDeviceBytes = recentDeviceBytes * decay + (double) (done.readBytes + done.writtenBytes);
    recentBusyMillis = recentBusyMillis * decay + (double) done.busyMillis;
  }

  void markTight(long now) {
    hasBeenTight = true;
    tightAt = now;
  }

  /** How many volumes {@link #roomBytes} is the same room for. */
  int sharersOfRoom() {
    return ceiling.isSize() ? 1 : siblings.size();
  }

  void wrote(long bytes) {
    writtenSinceReading += bytes;
    writtenSinceProbeBegan += bytes;
    recentBytes += (double) bytes;
  }

  Health health(long now) {
    boolean stale = reading.health.isReadable() && now - readAt > SILENT_AFTER_NANOS;
    return stale ? Health.SILENT : reading.health;
  }

  boolean isUsable(long now) {
    return goodInYarn && !draining && health(now) == Health.READY;
  }

  boolean isAmong(long candidates) {
    return (candidates >>> index & 1) != 0;
  }

  long ceilingBytes() {
    return Math.min(ceiling.sizeBytes, ceiling.ofFilesystem(reading.capacityBytes));
  }

  /** What counts against the ceiling, promises aside. */
  long usedBytes() {
    return ceiling.isSize() ? Math.min(heldBytes, reading.usedBytes) : reading.usedBytes;
  }

  /** What can still be promised under the ceiling. */
  long roomBytes() {
    long room = measuredRoomBytes();
    for (Volume sibling : siblings) {
      room -= sibling.writtenSinceReading + sibling.promisedBytes;
    }
    return Math.min(room, ceiling.sizeBytes - heldBytes - promisedBytes);
  }

  /** The room under the ceiling by the probe alone, which no container can lie about. */
  long measuredRoomBytes() {
    return ceiling.ofFilesystem(reading.capacityBytes) - reading.usedBytes;
  }

  long freeBytes() {
    return reading.capacityBytes - reading.usedBytes;
  }

  /** Its device's recent work, with our writes that may not have reached it yet, in bytes. */
  double load(double bytesPerBusyMilli) {
    return recentBusyMillis * bytesPerBusyMilli + recentBytes + (double) promisedBytes;
  }
}
