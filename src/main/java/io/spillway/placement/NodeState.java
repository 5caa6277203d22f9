package io.spillway.placement;

import io.spillway.protocol.Kind;
import io.spillway.protocol.Reason;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The state that the ledger shares with its sessions. Only they hold a reference to it from outside
 * the lock, so the lock guards all that can be reached from here.
 */
final class NodeState {
  final Volumes volumes;
  final FairShares shares;

  final Policy policy;
  final MovePolicy movePolicy;
  final PlacementListener listener;

  private final LongSupplier nanoClock;
  private Journal journal = Journal.NONE;

  NodeState(
      Volumes volumes, Accounts accounts, PlacementListener listener, LongSupplier nanoClock) {
    this.volumes = volumes;
    this.listener = listener;
    this.nanoClock = nanoClock;
    shares = new FairShares(accounts, volumes, nanoClock.getAsLong());
    policy = new Policy(volumes, shares);
    movePolicy = new MovePolicy(volumes, accounts.all(), shares);
  }

  long now() {
    return nanoClock.getAsLong();
  }

  /**
   * Asks the policy, and remembers a refusal for lack of room. Returns null if nothing has room.
   */
  @Nullable Decision place(Request request) {
    long now = now();
    Decision decision = policy.place(request, now);
    if (decision != null && decision.reason == Reason.FLASH_FULL) {
      volumes.flash.forEach(Volume::markTight);
    }
    return decision;
  }

  /** Promises a lease at least the bytes that it needs, and returns them, or returns 0. */
  long extend(Account account, Lease lease, long neededBytes) {
    long now = now();
    long granted = policy.extend(account, lease, neededBytes, now);
    lease.promise(granted);
    if (granted == 0) {
      lease.refused();
      if (lease.volume.roomToFinishFiles() < neededBytes) {
        lease.volume.markTight();
      }
    }
    return granted;
  }

  /** A file on a hard disk has overflowed only if it could have had flash. */
  Reason reasonOnHdd(Container container, Reason ifOverflowed) {
    if (volumes.allFlash) {
      return Reason.ONLY_FLASH;
    }
    if (!container.competesForFlash()) {
      return Reason.KEPT_ON_HDD;
    }
    return volumes.flash.isEmpty() ? Reason.OBSERVED : ifOverflowed;
  }

  /** The reason for bytes that were written without asking. */
  Reason reasonForUnseen(Volume volume) {
    if (volumes.allFlash) {
      return Reason.ONLY_FLASH;
    }
    return volume.flash
        ? Reason.FLASH_HAS_ROOM
        : volumes.flash.isEmpty() ? Reason.OBSERVED : Reason.NOT_PLACED;
  }

  /** Counts what a scan has found of containers that have no agent to report it. */
  void foundUnreported(Account account, Volume volume, long bytes) {
    Kind kind = volume.flash ? Kind.SCRATCH : Kind.UNKNOWN;
    account.written.add(reasonForUnseen(volume), bytes);
    listener.wrote(kind, reasonForUnseen(volume), bytes);
    journal.finished(account.number, kind, bytes, 0, volume.flash);
  }

  void markActive(Container container) {
    if (container.competesForFlash()) {
      markActive(container.account);
    }
  }

  /** An application that has just become active gets its share ahead of the next division. */
  void markActive(Account account) {
    long now = now();
    boolean wasActive = account.isActive(now);
    account.markActive(now);
    if (!wasActive) {
      shares.divide(now);
    }
  }

  void refresh() {
    long now = now();
    if (shares.refresh(now)) {
      movePolicy.refresh(now);
    }
  }

  void recordIn(Journal journal) {
    this.journal = journal;
  }

  Journal journal() {
    return journal;
  }

  /** The journal serves to size a drive, so it leaves out files that could never use one. */
  Journal journalOf(Container container) {
    return container.competesForFlash() ? journal : Journal.NONE;
  }
}
