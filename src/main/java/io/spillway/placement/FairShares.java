package io.spillway.placement;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toList;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Divides flash equally among the active applications, and tracks how much more each one wants. */
final class FairShares {
  /** A division visits every application, and agents say only once a second that they are busy. */
  private static final long DIVIDE_EVERY_NANOS = SECONDS.toNanos(1);

  /**
   * The others' next files need somewhere to start before any of them has been refused. This part
   * of the ceiling, about 3%, is split among them for that.
   */
  private static final int NEXT_FILES_DIVISOR = 32;

  /** Overflow fades without reaching 0, so under a thousandth of the ceiling it counts as none. */
  private static final double NEGLIGIBLE_OVERFLOW_DIVISOR = 1000;

  /** The flash that an application, or several, could use without passing an equal share. */
  private static final class Want {
    static final Want NOTHING = new Want(0, 0);

    final long bytes;

    /** The part of that which is wanted by applications whose files are overflowing now. */
    final long urgentBytes;

    Want(long bytes, long urgentBytes) {
      this.bytes = bytes;
      this.urgentBytes = urgentBytes;
    }
  }

  private final Collection<Account> accounts;
  private final Volumes volumes;

  /** Has an entry for each application that has a share. */
  private final Map<Account, Want> wants = new HashMap<>();

  private Want total = Want.NOTHING;
  private int shares;
  private long ceilingBytes;
  private long dividedAt;

  FairShares(Collection<Account> accounts, Volumes volumes, long now) {
    this.accounts = accounts;
    this.volumes = volumes;
    dividedAt = now - DIVIDE_EVERY_NANOS;
  }

  /** Takes up the drives' latest ceilings, and divides them again if it is time to. */
  void refresh(long now) {
    ceilingBytes = volumes.usableFlashCeilingBytes(now);
    if (now - dividedAt >= DIVIDE_EVERY_NANOS) {
      divide(now);
    }
  }

  /** Gives an application that has just become active its share, ahead of the next division. */
  void admit(Account account) {
    if (!wants.containsKey(account)) {
      shares++;
      recordWant(account);
    }
  }

  /** The flash that there is to divide. */
  long ceilingBytes() {
    return ceilingBytes;
  }

  long shareBytes() {
    return ceilingBytes / Math.max(1, shares);
  }

  /** The free flash that a file must leave if it takes its application past an equal share. */
  long bytesToLeaveFree(Account account, long fileBytes) {
    boolean overShare = account.flashBytes() + fileBytes > shareBytes();
    return overShare ? total.bytes - wants.getOrDefault(account, Want.NOTHING).bytes : 0;
  }

  /** The flash that an application over its share must set free, by moving output if need be. */
  long bytesToSetFree(Account account) {
    long share = ceilingBytes / (wants.containsKey(account) ? shares : shares + 1);
    return account.flashBytes() > share
        ? total.urgentBytes - wants.getOrDefault(account, Want.NOTHING).urgentBytes
        : 0;
  }

  private void divide(long now) {
    for (Account account : accounts) {
      account.fadeOverflow(now - dividedAt);
    }
    dividedAt = now;
    List<Account> active = accounts.stream().filter(each -> each.isActive(now)).collect(toList());
    shares = active.size();
    wants.clear();
    total = Want.NOTHING;
    active.forEach(this::recordWant);
    rankByValue(active, now);
  }

  /** An application wants what has lately overflowed, and some room for its next files. */
  private void recordWant(Account account) {
    long nextFilesBytes = ceilingBytes / NEXT_FILES_DIVISOR / Math.max(1, shares - 1);
    double overflowBytes = account.recentOverflowBytes();
    long couldUse = (long) Math.min(overflowBytes, (double) ceilingBytes) + nextFilesBytes;
    long bytes = Math.max(0, Math.min(couldUse, shareBytes() - account.flashBytes()));
    long urgentBytes = overflowBytes > ceilingBytes / NEGLIGIBLE_OVERFLOW_DIVISOR ? bytes : 0;
    wants.put(account, new Want(bytes, urgentBytes));
    total = new Want(total.bytes + bytes, total.urgentBytes + urgentBytes);
  }

  /** Records, for each application, the demand of those that make better use of flash. */
  private void rankByValue(List<Account> active, long now) {
    active.sort(Comparator.comparingLong(account -> account.lookBackNanos(now)));
    long bytes = 0;
    long flashBytes = 0;
    for (Account account : active) {
      account.moreValuableDemand().set(bytes, flashBytes, now);
      double demand = (double) account.flashBytes() + account.recentOverflowBytes();
      bytes += (long) Math.min((double) ceilingBytes, demand);
      flashBytes += Math.min(ceilingBytes, account.flashBytes());
    }
  }
}
