package io.spillway.placement;

import io.spillway.protocol.Kind;
import java.util.Collection;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The state that the ledger shares with its sessions. Only they hold a reference to it from outside
 * the lock, so the lock guards all that can be reached from here.
 */
final class NodeState {
  final Volumes volumes;
  final FairShares shares;
  final WindowReserve windowReserve;
  final Policy policy;
  final MovePolicy movePolicy;
  final PlacementListener listener;
  final Turnover turnover = new Turnover();

  /** The files of every application that are known, and not just expected, to be short-lived. */
  final Demand shortLived = new Demand();

  private final LongSupplier nanoClock;
  private Journal journal = Journal.NONE;

  NodeState(
      Volumes volumes,
      Collection<Account> accounts,
      PlacementListener listener,
      LongSupplier nanoClock) {
    this.volumes = volumes;
    this.listener = listener;
    this.nanoClock = nanoClock;
    shares = new FairShares(accounts, volumes, nanoClock.getAsLong());
    windowReserve = new WindowReserve(accounts, shares);
    policy = new Policy(volumes, new HoldBack(shares, shortLived, windowReserve));
    movePolicy = new MovePolicy(volumes.flash, shares, turnover, windowReserve, shortLived);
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
    if (decision != null
        && (decision.reason == Reason.FLASH_FULL || decision.reason == Reason.HELD_BACK)) {
      volumes.flash.forEach(volume -> volume.markTight(now));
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
      lease.volume.markTight(now);
    }
    return granted;
  }

  /** A file on a hard disk has overflowed only if it could have had flash. */
  Reason reasonOnHdd(Container container, Reason ifOverflowed) {
    if (!container.competesForFlash()) {
      return Reason.KEPT_ON_HDD;
    }
    return volumes.flash.isEmpty() ? Reason.OBSERVED : ifOverflowed;
  }

  /** The reason for bytes that were written without asking. */
  Reason reasonForUnseen(Volume volume) {
    return volume.flash
        ? Reason.FLASH_HAS_ROOM
        : volumes.flash.isEmpty() ? Reason.OBSERVED : Reason.NOT_PLACED;
  }

  /** Counts what a scan has found of containers that have no agent to report it. */
  void foundUnreported(Account account, Volume volume, long bytes) {
    Kind kind = volume.flash ? Kind.SCRATCH : Kind.UNKNOWN;
    account.count(reasonForUnseen(volume), bytes);
    listener.wrote(kind, reasonForUnseen(volume), bytes);
    journal.finished(account.number, kind, bytes, 0, volume.flash);
  }

  void markActive(Container container) {
    if (container.competesForFlash()) {
      container.account.markActive(now());
      shares.admit(container.account);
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
