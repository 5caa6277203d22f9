package io.spillway.placement;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import java.util.List;

/** The space and the health of one local dir. */
final class Volume {
  /** A hard disk is probed once a second, so this is three missed probes. */
  private static final long SILENT_AFTER_NANOS = SECONDS.toNanos(3);

  /**
   * This part of the ceiling, 3%, is kept spare for small applications and new ones. A drive is
   * tight once it has no more than twice that left, and until then it takes every file.
   */
  static final int SPARE_DIVISOR = 32;

  /** Writers that cannot be rescued need more notice: an eighth of the ceiling. */
  private static final int NATIVE_ROOM_DIVISOR = 8;

  /** Half a percent of the ceiling is left for what no lease covers: dirs, links and block ends. */
  private static final int MARGIN_DIVISOR = 200;

  final int index;

  /** Whether files are steered to it. On a node that has only flash, none are. */
  final boolean flash;

  private final DiskLoad load = new DiskLoad();
  private final Drain drain = new Drain();

  private Ceiling ceiling;

  private boolean goodInYarn = true;

  /** The share of a day's write budget that is spent. */
  private double writeBudgetSpent;

  /** The volumes on the same filesystem, this one included, whose writes fill it too. */
  private List<Volume> siblings = ImmutableList.of(this);

  private Reading reading = Reading.unusable(Health.SILENT);
  private long readAt;
  private long writtenSinceReading;
  private long writtenSinceProbeBegan;
  private long promisedBytes;
  private long peakBytes;

  /** The part of the promises that is for windows, and what windows hold. No scan finds those. */
  private long promisedWindowBytes;

  private long heldWindowBytes;

  /** What the volume's own dir holds. */
  private long heldBytes;

  /** The applications that had files on it at the last scan. */
  private int applications;

  /** The leases of native writers that have written here. */
  private int nativeWriters;

  private boolean hasBeenTight;

  Volume(int index, boolean flash, Ceiling ceiling) {
    this.index = index;
    this.flash = flash;
    this.ceiling = ceiling;
  }

  void configure(Ceiling ceiling, boolean draining) {
    this.ceiling = ceiling;
    drain.setWanted(draining);
  }

  void setGoodInYarn(boolean good) {
    goodInYarn = good;
  }

  void setWriteBudgetSpent(double share) {
    writeBudgetSpent = share;
  }

  void findSiblingsAmong(List<Volume> volumes) {
    siblings =
        volumes.stream()
            .filter(other -> other.flash == flash && other.reading.device == reading.device)
            .collect(toList());
  }

  void beginProbe() {
    writtenSinceProbeBegan = 0;
  }

  void endProbe(Reading fresh, long now) {
    long elapsedNanos = Math.max(0, now - readAt);
    load.fadeOwnWrites(elapsedNanos);
    if (fresh.device == reading.device) {
      load.deviceDid(fresh.traffic.since(reading.traffic), elapsedNanos);
    }
    if (!isReadable(now) || !fresh.health.isReadable() || fresh.device != reading.device) {
      drain.forgetScans();
    }
    reading = fresh;
    readAt = now;
    // The probe may have missed what was reported while it ran, so that is counted on top.
    writtenSinceReading = writtenSinceProbeBegan;
    peakBytes = Math.max(peakBytes, usedBytes());
    hasBeenTight |=
        fresh.health == Health.READY
            && ceilingBytes() - usedBytes() <= 2 * ceilingBytes() / SPARE_DIVISOR;
  }

  void beginScan(long now) {
    drain.beginScan(isReadable(now));
  }

  void endScan(int applicationsFound, long bytes, long now) {
    drain.endScan(isReadable(now), applicationsFound);
    applications = applicationsFound;
    heldBytes = bytes;
  }

  void changePromise(long deltaBytes) {
    promisedBytes += deltaBytes;
  }

  /** Records written bytes, and returns how many of them the volume is believed to hold. */
  long wrote(long bytes) {
    writtenSinceReading += bytes;
    writtenSinceProbeBegan += bytes;
    load.wrote(bytes);
    // Promises bound what an agent can report of flash. Only its size bounds a hard disk.
    long believed = flash ? bytes : Math.min(bytes, Math.max(0, reading.capacityBytes - heldBytes));
    heldBytes += believed;
    return believed;
  }

  void removed(long bytes) {
    heldBytes -= bytes;
  }

  void promiseWindows(long deltaBytes) {
    promisedBytes += deltaBytes;
    promisedWindowBytes += deltaBytes;
  }

  void wroteWindow(long bytes) {
    promiseWindows(-bytes);
    writtenSinceReading += bytes;
    writtenSinceProbeBegan += bytes;
    heldWindowBytes += bytes;
  }

  void freedWindow(long bytes) {
    heldWindowBytes -= bytes;
  }

  long windowBytes() {
    return promisedWindowBytes + heldWindowBytes;
  }

  /** Records that it has refused a file for lack of room. */
  void markTight() {
    hasBeenTight = true;
  }

  boolean isLowForNativeWriters() {
    return roomBytes() < ceilingBytes() / NATIVE_ROOM_DIVISOR;
  }

  /** The share of its capacity that has lately been written, or is about to be. */
  double recentWear() {
    return (load.ownWrittenBytes() + (double) promisedBytes) / reading.capacityBytes;
  }

  void changeNativeWriters(int delta) {
    nativeWriters += delta;
  }

  /** Whether a writer that cannot be rescued is running short, by the probe alone. */
  boolean crowdsNativeWriters() {
    return nativeWriters > 0 && ceilingBytes() - usedBytes() < ceilingBytes() / NATIVE_ROOM_DIVISOR;
  }

  boolean hasBeenTight() {
    return hasBeenTight;
  }

  Health health(long now) {
    boolean stale = reading.health.isReadable() && now - readAt > SILENT_AFTER_NANOS;
    return stale ? Health.SILENT : reading.health;
  }

  boolean isReadable(long now) {
    return health(now).isReadable();
  }

  boolean isUsable(long now) {
    return goodInYarn && !drain.isWanted() && health(now) == Health.READY;
  }

  boolean isGoodInYarn() {
    return goodInYarn;
  }

  /** Whether the operator wants it emptied. */
  boolean isDraining() {
    return drain.isWanted();
  }

  boolean isDrained(long now) {
    return drain.isDone() && isReadable(now);
  }

  boolean isAmong(long candidates) {
    return (candidates >>> index & 1) != 0;
  }

  boolean hasSizeCeiling() {
    return ceiling.isSize();
  }

  /** How many volumes have the same {@link #roomBytes}, so that a sum can count it once. */
  int volumesSharingRoom() {
    return ceiling.isSize() ? 1 : siblings.size();
  }

  long ceilingBytes() {
    return Math.min(ceiling.sizeBytes, ceiling.ofFilesystem(reading.capacityBytes));
  }

  /** What counts against the ceiling, promises aside. */
  long usedBytes() {
    return ceiling.isSize()
        ? Math.min(heldBytes + heldWindowBytes, reading.usedBytes)
        : reading.usedBytes;
  }

  /** What can still be promised under the ceiling. */
  long roomBytes() {
    long room = measuredRoomBytes();
    for (Volume sibling : siblings) {
      room -= sibling.writtenSinceReading + sibling.promisedBytes;
    }
    return Math.min(room, ceiling.sizeBytes - heldBytes - heldWindowBytes - promisedBytes);
  }

  long roomToFinishFiles() {
    return roomBytes() - ceilingBytes() / MARGIN_DIVISOR;
  }

  /** A rescue copies a whole file, so new files leave a second margin for those under way. */
  long roomForNewFiles() {
    return roomToFinishFiles() - ceilingBytes() / MARGIN_DIVISOR;
  }

  /** The room under the ceiling by the probe alone, which no container can lie about. */
  long measuredRoomBytes() {
    return ceiling.ofFilesystem(reading.capacityBytes) - reading.usedBytes;
  }

  long freeBytes() {
    return reading.capacityBytes - reading.usedBytes;
  }

  /** Cuts a size that an agent reports down to what could be true. */
  long atMostCapacity(long bytes) {
    return Math.min(bytes, reading.capacityBytes);
  }

  Reading reading() {
    return reading;
  }

  DiskLoad load() {
    return load;
  }

  long promisedBytes() {
    return promisedBytes;
  }

  long peakBytes() {
    return peakBytes;
  }

  int applications() {
    return applications;
  }

  double writeBudgetSpent() {
    return writeBudgetSpent;
  }
}
