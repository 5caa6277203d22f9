package io.spillway.placement;

import com.google.common.math.LongMath;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Reason;

/** Space promised to a file, or to the files of one bypass writer, while it is being written. */
final class Lease {
  final Volume volume;
  final Kind kind;
  final Reason reason;
  private final long hintBytes;
  private final AgentUsage usage;
  private final boolean shortLived;

  private long promisedBytes;
  private long writtenBytes;

  /** The written bytes that a rescue has since copied under another lease. */
  private long rescuedBytes;

  /** Whether the lease covers its file from first byte to last, and so shows the file's size. */
  private boolean coversWholeFile;

  private Lease(AgentUsage usage, Volume volume, Kind kind, Reason reason, long hintBytes) {
    this.usage = usage;
    this.volume = volume;
    this.kind = kind;
    this.reason = reason;
    this.hintBytes = hintBytes;
    shortLived = reason.competesForRoom() && usage.account.profile().isShortLived(kind);
    usage.account.openedFile(volume);
  }

  /** Starts the lease of a file that the policy has just placed. */
  static Lease placed(AgentUsage usage, Decision decision, Kind kind, long hintBytes) {
    Lease lease = new Lease(usage, decision.volume, kind, decision.reason, hintBytes);
    lease.coversWholeFile = true;
    lease.promise(decision.promiseBytes);
    return lease;
  }

  /** Starts a lease, with nothing promised, for a file that is already being written. */
  static Lease adopted(AgentUsage usage, Volume volume, Kind kind, Reason reason) {
    return new Lease(usage, volume, kind, reason, 0);
  }

  long writtenBytes() {
    return writtenBytes;
  }

  /** The written bytes that are still on this lease's volume. */
  long keptBytes() {
    return volume.atMostCapacity(writtenBytes - rescuedBytes);
  }

  void promise(long bytes) {
    promisedBytes += bytes;
    usage.account.changePromise(volume, bytes);
    if (shortLived) {
      usage.changeShortLived(volume.flash, bytes);
    }
  }

  /** Turns promised bytes into used ones. */
  void wrote(long bytes) {
    long covered = Math.min(bytes, promisedBytes);
    // On flash, bytes beyond the promise count only once a probe sees them, as an agent may lie.
    long believed = volume.flash ? covered : bytes;
    if (kind == Kind.NATIVE && writtenBytes == 0 && bytes > 0) {
      volume.changeNativeWriters(1);
    }
    promisedBytes -= covered;
    writtenBytes = LongMath.saturatedAdd(writtenBytes, bytes);
    usage.account.changePromise(volume, -covered);
    usage.account.heldOn(volume).add(believed);
    usage.count(reason, bytes);
    if (reason.competesForRoom()) {
      usage.account.pace().wrote(believed, !shortLived);
    }
    if (shortLived) {
      usage.changeShortLived(volume.flash, believed - covered);
    }
  }

  /** Records that the file was refused more room, so that it will be finished elsewhere. */
  void refused() {
    coversWholeFile = false;
  }

  void rescued(long bytes) {
    rescuedBytes = Math.min(writtenBytes, rescuedBytes + bytes);
  }

  /** Gives back what is still promised. */
  void end() {
    promise(-promisedBytes);
    usage.account.closedFile(volume);
    volume.changeNativeWriters(kind == Kind.NATIVE && writtenBytes > 0 ? -1 : 0);
  }

  /** Lets the application's profile learn from the finished file. */
  void teach(FileProfile profile) {
    // The size at which a file was rescued says nothing about its final size.
    if (writtenBytes == 0 || rescuedBytes > 0) {
      return;
    }
    if (coversWholeFile) {
      profile.learnSize(kind, hintBytes, writtenBytes);
    }
    // Many indexes, and all files on a node without flash, are written whole without being placed.
    if (coversWholeFile || kind == Kind.INDEX || reason.isObserved()) {
      profile.learnSegments(kind, writtenBytes);
    }
  }
}
