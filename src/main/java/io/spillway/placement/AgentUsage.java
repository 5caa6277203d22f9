package io.spillway.placement;

import com.google.common.math.LongMath;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;

/** Enters one agent's bytes in the accounts of its application, its volumes and the node. */
final class AgentUsage {
  final Account account;
  private final Ledger ledger;

  // This agent's part in its application's and the node's short-lived bytes: on hard disks, on
  // flash.
  private final long[] expectedShortBytes = new long[2];
  private final long[] provenShortBytes = new long[2];

  AgentUsage(Ledger ledger, Account account) {
    this.ledger = ledger;
    this.account = account;
  }

  void promised(Volume volume, long bytes) {
    volume.promisedBytes += bytes;
    account.promisedFlashBytes += volume.flash ? bytes : 0;
  }

  void wrote(Volume volume, long bytes, Reason reason) {
    added(volume, bytes);
    account.writtenBytes.merge(reason, bytes, LongMath::saturatedAdd);
    if (reason != Reason.KEPT_ON_HDD) {

      account.recentOverflowBytes += volume.flash ? 0 : (double) bytes;
      ledger.movePolicy.turnover.wrote(bytes, ledger.shares.ceilingBytes, ledger.now());
    }
  }

  void added(Volume volume, long bytes) {
    volume.wrote(bytes);
    // What is claimed of a hard disk has no promise to bound it.
    long held =
        volume.flash
            ? bytes
            : Math.min(bytes, Math.max(0, volume.reading.capacityBytes - volume.heldBytes));
    volume.heldBytes += held;
    account.heldBytes[volume.index] += held;
    account.writtenSinceScanBegan[volume.index] += held;
  }

  /** Enters bytes that have left a volume for a hard disk. */
  void moved(Volume from, long bytes) {
    long held = Math.min(bytes, account.heldBytes[from.index]);
    account.heldBytes[from.index] -= held;
    from.heldBytes -= held;
  }

  void deleted(Volume volume, Kind kind, long bytes) {
    moved(volume, bytes);

    if (Account.isIntermediate(kind)) {
      changeShortLived(kind, volume.flash, -bytes);
    }
  }

  /** Enters a spill that has been renamed to be its task's output. */
  void promoted(Volume volume, long bytes) {
    changeShortLived(Kind.SPILL, volume.flash, -bytes);
    account.keptSpill();
    account.finishedFile(Kind.OUTPUT, bytes);
  }

  /** What the agent never deleted stays until the application ends. */
  void agentLeft() {
    changeShortLived(Kind.SPILL, false, -Message.MAX_AMOUNT);
    changeShortLived(Kind.SPILL, true, -Message.MAX_AMOUNT);
  }

  void changeShortLived(Kind kind, boolean flash, long deltaBytes) {
    change(account.shortLived, expectedShortBytes, flash, deltaBytes);
    if (deltaBytes < 0 || account.isProvenShortLived(kind)) {
      change(ledger.shares.shortLived, provenShortBytes, flash, deltaBytes);
    }
  }

  // No agent takes out more than it put in, nor puts in more than flash could ever hold.
  private void change(Demand demand, long[] ownBytes, boolean flash, long deltaBytes) {
    int tier = flash ? 1 : 0;
    long level = Math.max(0, Math.min(ownBytes[tier] + deltaBytes, ledger.shares.ceilingBytes));
    if (level != ownBytes[tier]) {
      demand.change(level - ownBytes[tier], flash, ledger.now());
      ownBytes[tier] = level;
    }
  }
}
