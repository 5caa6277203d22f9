package io.spillway.placement;

import java.util.Collection;

/** The flash that is kept for the windows through which overflowed output will be read. */
final class WindowReserve {
  /**
   * Windows take at most half of the ceiling, and are kept at most half of an application's share.
   */
  static final int MAX_DIVISOR = 2;

  private final Collection<Account> accounts;
  private final FairShares shares;
  private long unmetBytes;

  WindowReserve(Collection<Account> accounts, FairShares shares) {
    this.accounts = accounts;
    this.shares = shares;
  }

  void refresh(long now) {
    long sum = 0;
    for (Account account : accounts) {
      sum += account.isActive(now) ? unmetBytesOf(account, now) : 0;
    }
    unmetBytes = Math.min(sum, shares.ceilingBytes() / MAX_DIVISOR);
  }

  /** What the active applications' windows will need beyond what they have. */
  long unmetBytes() {
    return unmetBytes;
  }

  long unmetBytesOf(Account account, long now) {
    return Math.max(0, wantedBy(account, now) - account.windowBytes());
  }

  /**
   * The free flash for which the application's own output is moved. Once reading has begun, a move
   * takes disk time from the readers, and pays only if their windows are far too small.
   */
  long bytesToSetFree(Account account, long now) {
    long held = account.windowBytes();
    return wantedBy(account, now) / (held > 0 ? 2 : 1) - held;
  }

  private long wantedBy(Account account, long now) {
    return Math.min(account.unreadOutputs().windowBytes(now), shares.shareBytes() / MAX_DIVISOR);
  }
}
