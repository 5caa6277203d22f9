package io.spillway.placement;

import io.spillway.protocol.Kind;

/** Space promised to a file, or to the files of one bypass writer, while it is being written. */
final class Lease {
  final Account account;
  final Volume volume;
  final Kind kind;
  final Reason reason;
  final long hintBytes;

  long writtenBytes;

  /** Whether its final size says something about the next file's. */
  boolean typical;

  private long promisedBytes;

  Lease(Account account, Volume volume, Kind kind, Reason reason, long hintBytes) {
    this.account = account;
    this.volume = volume;
    this.kind = kind;
    this.reason = reason;
    this.hintBytes = hintBytes;
  }

  void promise(long bytes) {
    promisedBytes += bytes;
    volume.promisedBytes += bytes;
    if (volume.flash) {
      account.promisedFlashBytes += bytes;
    }
  }

  /** Turns promised bytes into used ones. */
  void wrote(long bytes) {
    long covered = Math.min(bytes, promisedBytes);
    promise(-covered);
    writtenBytes += bytes;
    if (volume.flash) {
      // A claim beyond the promise is left for the probe to confirm.
      volume.wrote(covered);
      volume.heldBytes += covered;
      account.heldBytes[volume.index] += covered;
      account.writtenSinceScanBegan[volume.index] += covered;
    } else {
      volume.wrote(bytes);
    }
  }

  void release() {
    promise(-promisedBytes);
  }
}
