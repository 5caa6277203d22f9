package io.spillway.placement;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toList;

import io.spillway.protocol.Kind;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * Works out how much free flash a request must leave for files that deserve it more.
 *
 * <p>Output holds its space for some time T for each unit of value. The same space does better with
 * any other class of files that would use it at least once in T, and the best guess at that is the
 * class's peak over the last T. So nothing is held back by a fixed share.
 */
final class FairShares {
  private static final long REFRESH_NANOS = SECONDS.toNanos(1);
  private static final double SPILLS_DECAY_NANOS = SECONDS.toNanos(60);

  /** The files of every application that are known, not just expected, to be short-lived. */
  final Demand shortLived = new Demand();

  private final Collection<Account> accounts;
  private final List<Volume> flash;

  /** The ceilings of the usable drives, summed. */
  long ceilingBytes;

  private long refreshedAt;
  private int sharers;
  private long dueBytes;
  private long owedBytes;

  FairShares(Collection<Account> accounts, List<Volume> flash, long now) {
    this.accounts = accounts;
    this.flash = flash;
    refreshedAt = now - REFRESH_NANOS;
  }

  void refreshIfDue(long now) {
    ceilingBytes = 0;
    for (Volume volume : flash) {
      ceilingBytes += volume.isUsable(now) ? volume.ceilingBytes() / volume.sharersOfRoom() : 0;
    }
    if (now - refreshedAt >= REFRESH_NANOS) {
      refresh(now);
    }
  }

  /** Gives an application that has just become active its share, ahead of the next division. */
  void admit(Account account) {
    if (!account.hasShare) {
      account.hasShare = true;
      sharers++;
      enterDue(account);
    }
  }

  private void refresh(long now) {
    double decay = Math.exp(-(now - refreshedAt) / SPILLS_DECAY_NANOS);
    refreshedAt = now;
    for (Account account : accounts) {
      account.recentOverflowBytes *= decay;
      account.dueBytes = 0;
      account.owedBytes = 0;
      account.hasShare = account.isActive(now);
    }
    List<Account> active = accounts.stream().filter(account -> account.hasShare).collect(toList());
    active.sort(Comparator.comparingLong(account -> account.outputNanosPerValue(now)));
    sharers = active.size();
    dueBytes = 0;
    owedBytes = 0;
    long denserBytes = 0;
    long denserFlashBytes = 0;
    for (Account account : active) {
      enterDue(account);
      account.denserApplications.set(denserBytes, denserFlashBytes, now);
      denserBytes +=
          (long)
              Math.min(
                  (double) ceilingBytes,
                  (double) account.flashBytes() + account.recentOverflowBytes);
      denserFlashBytes += Math.min(ceilingBytes, account.flashBytes());
    }
  }

  // Each is due what it was lately refused, and some room for its next files.
  private void enterDue(Account account) {
    long headroom = ceilingBytes / 32 / Math.max(1, sharers - 1);
    long wanted = (long) Math.min(account.recentOverflowBytes, (double) ceilingBytes) + headroom;
    account.dueBytes = Math.max(0, Math.min(wanted, shareBytes() - account.flashBytes()));
    account.owedBytes = account.recentOverflowBytes > ceilingBytes / 1000.0 ? account.dueBytes : 0;
    dueBytes += account.dueBytes;
    owedBytes += account.owedBytes;
  }

  /** The free flash that a new file of this size must leave for short-lived files. */
  long forShortLived(Account account, Kind kind, long bytes, long now) {
    if (!account.isLasting(kind)) {
      return 0;
    }
    long since = now - account.outputNanosPerValue(now);
    return Math.max(
        account.shortLived.unmetSince(since),
        yielded(account, bytes, shortLived.unmetSince(since)));
  }

  /** The free flash that it must leave for other applications. */
  long forOthers(Account account, Kind kind, long bytes, long now) {
    if (kind == Kind.INDEX) {
      return 0;
    }
    long due = account.flashBytes() + bytes > shareBytes() ? dueBytes - account.dueBytes : 0;
    if (account.isLasting(kind)) {
      long since = now - account.outputNanosPerValue(now);
      return Math.max(due, yielded(account, bytes, account.denserApplications.unmetSince(since)));
    }
    // Short-lived files soon give their space back, so they yield only if they crowd the drive.
    long crowding = account.shortLived.flashBytes + account.promisedFlashBytes + bytes;
    return crowding > ceilingBytes / 4 ? due : 0;
  }

  /** Up to half of an equal share an application yields little to others, so that none starves. */
  private long yielded(Account account, long bytes, long claimBytes) {
    boolean modest = account.flashBytes() + bytes <= shareBytes() / 2;
    return modest ? Math.min(claimBytes, ceilingBytes / 16) : claimBytes;
  }

  /** The room that an application over its share owes to those that are being refused. */
  long owedBy(Account account) {
    long share = ceilingBytes / (account.hasShare ? sharers : sharers + 1);
    return account.flashBytes() > share ? owedBytes - account.owedBytes : 0;
  }

  private long shareBytes() {
    return ceilingBytes / Math.max(1, sharers);
  }
}
