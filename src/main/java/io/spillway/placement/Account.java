package io.spillway.placement;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.protocol.Kind;
import io.spillway.protocol.WrittenBytes;
import java.util.Arrays;
import java.util.List;

/** What one application holds on this node, and what it has been doing. */
final class Account {
  /** An application counts as active for this long, which bridges the gap between two tasks. */
  private static final long ACTIVE_NANOS = SECONDS.toNanos(10);

  final String id;
  final String user;

  /** The number by which the journal knows the application. */
  final int number;

  /** These figures are shown, and decide nothing. */
  final WrittenBytes written = new WrittenBytes();

  private final List<Volume> flash;
  private final FileProfile profile = new FileProfile();
  private final UnreadOutputs unreadOutputs = new UnreadOutputs(profile);
  private final Pace pace = new Pace();
  private final Share share = new Share();
  private final Moves moves;

  /** Its files that the task which writes them is expected to delete. */
  private final Demand shortLived = new Demand();

  // Each array has one entry for each volume.
  private final HeldBytes[] held;
  private final int[] openFiles;

  private long promisedFlashBytes;
  private long windowBytes;
  private boolean ended;
  private long activeAt;
  private long outputReadAt;
  private long readingBeganAt;
  private boolean hasFailedHere;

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
    moves = new Moves(now);
    activeAt = now - ACTIVE_NANOS;
    outputReadAt = activeAt;
  }

  FileProfile profile() {
    return profile;
  }

  UnreadOutputs unreadOutputs() {
    return unreadOutputs;
  }

  Pace pace() {
    return pace;
  }

  Share share() {
    return share;
  }

  Moves moves() {
    return moves;
  }

  Demand shortLivedDemand() {
    return shortLived;
  }

  HeldBytes heldOn(Volume volume) {
    return held[volume.index];
  }

  /** What it holds on all volumes. */
  long heldBytes() {
    return Arrays.stream(held).mapToLong(HeldBytes::bytes).sum();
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

  /** The part of that which it will soon give back. The rest can be moved to make room for it. */
  long passingBytes() {
    return shortLived.flashBytes() + promisedFlashBytes + windowBytes;
  }

  /**
   * The flash that its short-lived files or its windows need and do not have.
   *
   * @param forMoves whether output is to be moved for it. A move takes disk time from readers, who
   *     may soon be done. So in their first minute it pays only if half of what is needed is
   *     missing.
   */
  long lackingBytes(long now, boolean forMoves) {
    if (!isActive(now)) {
      return 0;
    }
    long forWindows =
        Math.min(unreadOutputs.windowBytes(now), share.bytes / WindowSpace.MAX_DIVISOR);
    long needed = shortLived.peakBytes(now) + forWindows;
    boolean mayEndSoon = isBeingRead(now) && now - readingBeganAt < Recent.NANOS;
    return Math.max(
        0, needed / (forMoves && mayEndSoon ? 2 : 1) - shortLived.flashBytes() - windowBytes);
  }

  /** The flash that it could use in the next minute, beyond what it has. */
  double wantedBytes(long now) {
    return isActive(now)
        ? (double) lackingBytes(now, /* forMoves= */ false) + pace.recentLastingBytes()
        : 0;
  }

  /** Whether it has an agent to move its output, or is likely to have one soon. */
  boolean canMove(long now) {
    return moves.hasAgent() || isActive(now);
  }

  void changeWindows(long deltaBytes) {
    windowBytes += deltaBytes;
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

  void spillBecameOutput(long bytes) {
    profile.keptSpill(bytes);
    if (profile.isLasting(Kind.SPILL)) {
      // The peaks were made by spills that turned out to be output, so they will not recur.
      shortLived.forgetPeaks();
    }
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

  private boolean isBeingRead(long now) {
    return nanosSinceOutputRead(now) < ACTIVE_NANOS;
  }

  void markOutputRead(long now) {
    readingBeganAt = isBeingRead(now) ? readingBeganAt : now;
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
}
