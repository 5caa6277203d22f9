package io.spillway.placement;

import io.spillway.protocol.Kind;

/** Space promised to a file, or to the files of one bypass writer, while it is being written. */
final class Lease {
  final Volume volume;
  final Kind kind;
  final Reason reason;
  final long hintBytes;
  private final AgentUsage usage;
  private final boolean shortLived;

  long writtenBytes;

  /** The part of that which has moved on to another lease. */
  long rescuedBytes;

  /** Whether its final size says something about the next file's. */
  boolean typical;

  private long promisedBytes;

  Lease(AgentUsage usage, Volume volume, Kind kind, Reason reason, long hintBytes) {
    this.usage = usage;
    this.volume = volume;
    this.kind = kind;
    this.reason = reason;
    this.hintBytes = hintBytes;
    shortLived = usage.account.isShortLived(kind);
    usage.account.openFiles[volume.index]++;
  }

  void promise(long bytes) {
    promisedBytes += bytes;
    usage.promised(volume, bytes);
    if (shortLived) {
      usage.changeShortLived(kind, volume.flash, bytes);
    }
  }

  /** Turns promised bytes into used ones. */
  void wrote(long bytes) {
    long covered = Math.min(bytes, promisedBytes);
    // On flash, a claim beyond the promise is left for the probe to confirm.
    long believed = volume.flash ? covered : bytes;
    promisedBytes -= covered;
    writtenBytes += bytes;
    usage.promised(volume, -covered);
    usage.wrote(volume, believed, reason);
    if (shortLived) {
      usage.changeShortLived(kind, volume.flash, believed - covered);
    }
  }

  void release() {
    promise(-promisedBytes);
    usage.account.openFiles[volume.index]--;
  }
}
