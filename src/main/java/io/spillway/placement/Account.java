package io.spillway.placement;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.math.LongMath;
import io.spillway.protocol.Kind;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one application holds on this node, and what it has been doing. */
final class Account {
  /** An application counts as active for this long, which bridges the gap between two tasks. */
  private static final long ACTIVE_NANOS = SECONDS.toNanos(10);

  /** Overflow fades over about a minute, so that it stands for what the application wants now. */
  private static final double OVERFLOW_FADE_NANOS = SECONDS.toNanos(60);

  /** An agent deletes the original of a moved file in its next round, a second later. */
  private static final long MOVE_SHOWS_NANOS = MILLISECONDS.toNanos(1500);

  final String id;
  final String user;

  /** The number by which the journal knows the application. */
  final int number;

  private final List<Volume> flash;
  private final long startedAt;
  private final FileProfile profile = new FileProfile();
  private final UnreadOutputs unreadOutputs = new UnreadOutputs(profile);
  private final Map<Reason, Long> writtenBytes = new EnumMap<>(Reason.class);

  /** Its files that the task which writes them is expected to delete. */
  private final Demand shortLived = new Demand();

  // Each array has one entry for each volume.
  private final HeldBytes[] held;
  private final int[] openFiles;

  /** The files of the applications that save more hard-disk time with the same flash. */
  private final Demand moreValuable = new Demand();

  private long promisedFlashBytes;
  private long windowBytes;
  private long justMovedBytes;
  private long movedAt;
  private boolean ended;
  private double recentOverflowBytes;
  private long activeAt;
  private long outputReadAt;
  private boolean hasFailedHere;

  /** The one agent that moves the application's cold MapReduce and Tez output. */
  private @Nullable Session mover;

  Account(String id, String user, int number, Volumes volumes, long now) {
    this.id = id;
    this.user = user;
    this.number = number;
    flash = volumes.flash;
    held = new HeldBytes[volumes.all.size()];
    openFiles = new int[held.length];
    for (Volume volume : volumes.all) {
      held[volume.index] = new HeldBytes(volume);
    }
    startedAt = now;
    activeAt = now - ACTIVE_NANOS;
    outputReadAt = now;
  }

  FileProfile profile() {
    return profile;
  }

  HeldBytes heldOn(Volume volume) {
    return held[volume.index];
  }

  long heldFlashBytes() {
    long bytes = 0;
    for (Volume volume : flash) {
      bytes += heldOn(volume).bytes();
    }
    return bytes;
  }

  long promisedFlashBytes() {
    return promisedFlashBytes;
  }

  /** The flash that it holds or has been promised. */
  long flashBytes() {
    return heldFlashBytes() + promisedFlashBytes + windowBytes;
  }

  /** What its windows hold or have been promised. */
  long windowBytes() {
    return windowBytes;
  }

  void changeWindows(long deltaBytes) {
    windowBytes += deltaBytes;
  }

  UnreadOutputs unreadOutputs() {
    return unreadOutputs;
  }

  void moved(long bytes, long now) {
    justMovedBytes = justMovedBytes(now) + bytes;
    movedAt = now;
  }

  /** What has been moved off flash, and may not show as free room yet. */
  long justMovedBytes(long now) {
    return now - movedAt < MOVE_SHOWS_NANOS ? justMovedBytes : 0;
  }

  void markEnded() {
    ended = true;
  }

  boolean hasEnded() {
    return ended;
  }

  void changePromise(Volume volume, long deltaBytes) {
    volume.changePromise(deltaBytes);
    promisedFlashBytes += volume.flash ? deltaBytes : 0;
  }

  void openedFile(Volume volume) {
    openFiles[volume.index]++;
  }

  void closedFile(Volume volume) {
    openFiles[volume.index]--;
  }

  int openFilesOn(Volume volume) {
    return openFiles[volume.index];
  }

  void wrote(Volume volume, long bytes, Reason reason) {
    heldOn(volume).add(bytes);
    if (reason.isOverflow() && reason != Reason.ROOM_NOT_AMPLE) {
      recentOverflowBytes += (double) bytes;
    }
  }

  /** Adds to the figures that are shown, which decide nothing. */
  void count(Reason reason, long bytes) {
    writtenBytes.merge(reason, bytes, LongMath::saturatedAdd);
  }

  Map<Reason, Long> writtenBytesByReason() {
    return new EnumMap<>(writtenBytes);
  }

  double recentOverflowBytes() {
    return recentOverflowBytes;
  }

  /** Windows that are refused are as good a reason for others to make room as files are. */
  void lacksRoomFor(long unmetWindowBytes) {
    recentOverflowBytes = Math.max(recentOverflowBytes, (double) unmetWindowBytes);
  }

  void fadeOverflow(long elapsedNanos) {
    recentOverflowBytes *= Math.exp(-elapsedNanos / OVERFLOW_FADE_NANOS);
  }

  Demand shortLivedDemand() {
    return shortLived;
  }

  Demand moreValuableDemand() {
    return moreValuable;
  }

  void spillBecameOutput(long bytes) {
    profile.keptSpill(bytes);
    if (profile.isLasting(Kind.SPILL)) {
      // The peaks were made by spills that turned out to be output, so they will not recur.
      shortLived.forgetPeaks();
    }
  }

  /**
   * How far back its output looks for files that would use the same flash better. The output is
   * expected to live as long again as the application has lived, and valuable output yields less.
   */
  long lookBackNanos(long now) {
    return (long) ((double) (now - startedAt) / profile.valuePerByte(Kind.OUTPUT));
  }

  void markActive(long now) {
    activeAt = now;
  }

  boolean isActive(long now) {
    return nanosSinceActive(now) < ACTIVE_NANOS;
  }

  long nanosSinceActive(long now) {
    return now - activeAt;
  }

  void markOutputRead(long now) {
    outputReadAt = now;
  }

  long nanosSinceOutputRead(long now) {
    return now - outputReadAt;
  }

  void markFailedHere() {
    hasFailedHere = true;
  }

  boolean hasFailedHere() {
    return hasFailedHere;
  }

  /** Makes this agent the mover if there is none, and returns whether it is the mover. */
  boolean electMover(Session candidate) {
    if (mover == null) {
      mover = candidate;
    }
    return mover == candidate;
  }

  void resignAsMover(Session leaving) {
    if (mover == leaving) {
      mover = null;
    }
  }
}
