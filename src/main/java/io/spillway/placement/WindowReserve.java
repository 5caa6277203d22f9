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
      sum += unmetBytesOf(account, now);
    }
    unmetBytes = Math.min(sum, shares.ceilingBytes() / MAX_DIVISOR);
  }

  /** What all applications' windows will need beyond what they have. */
  long unmetBytes() {
    return unmetBytes;
  }

  long unmetBytesOf(Account account, long now) {
    long wanted =
        Math.min(account.unreadOutputs().windowBytes(now), shares.shareBytes() / MAX_DIVISOR);
    return Math.max(0, wanted - account.windowBytes());
  }
}
