package io.spillway.placement;

import io.spillway.protocol.Kind;

/**
 * Works out how much free flash a file must leave for files that would use it better.
 *
 * <p>Output keeps its space for a long time. Files that come and go would use the same space many
 * times meanwhile, and the best guess at how much they will need is their recent peak. So output
 * leaves room for that peak, and no fixed part of the drive is set aside.
 */
final class HoldBack {
  /** An application with at most half of an equal share counts as small. */
  private static final int SMALL_SHARE_DIVISOR = 2;

  /** A small application leaves at most a sixteenth of the ceiling, so that it cannot starve. */
  private static final int SMALL_YIELD_DIVISOR = 16;

  /**
   * Short-lived files and promises soon give their space back. They are held to a fair share only
   * once an application has more than a quarter of the ceiling in them.
   */
  static final int CROWDING_DIVISOR = 4;

  private final FairShares shares;

  /** The files of every application that are known, and not just expected, to be short-lived. */
  private final Demand nodeShortLived;

  private final WindowReserve windows;

  HoldBack(FairShares shares, Demand nodeShortLived, WindowReserve windows) {
    this.windows = windows;
    this.shares = shares;
    this.nodeShortLived = nodeShortLived;
  }

  /**
   * The free flash that a new file of this size must leave for short-lived files or for windows,
   * which mostly need it at different times.
   */
  long forShortLived(Account account, Kind kind, long bytes, long now) {
    if (!account.profile().isLasting(kind)) {
      return 0;
    }
    long since = now - account.lookBackNanos(now);
    long own =
        Math.max(
            account.shortLivedDemand().unmetSince(since),
            forWindows(windows.unmetBytesOf(account, now)));
    long all = Math.max(nodeShortLived.unmetSince(since), forWindows(windows.unmetBytes()));
    return Math.max(own, limitIfSmall(account, bytes, all));
  }

  /** The free flash that a new file of this size must leave for other applications. */
  long forOthers(Account account, Kind kind, long bytes, long now) {
    if (kind == Kind.INDEX) {
      return 0;
    }
    if (!account.profile().isLasting(kind)) {
      return forOthersIfCrowding(account, bytes);
    }
    long peak = account.moreValuableDemand().unmetSince(now - account.lookBackNanos(now));
    return Math.max(shares.bytesToLeaveFree(account, bytes), limitIfSmall(account, bytes, peak));
  }

  /** The free flash that short-lived bytes, or a file under way, must leave for others. */
  long forOthersIfCrowding(Account account, long bytes) {
    long passing = account.shortLivedDemand().flashBytes() + account.promisedFlashBytes() + bytes;
    boolean crowding = passing > shares.ceilingBytes() / CROWDING_DIVISOR;
    return crowding ? shares.bytesToLeaveFree(account, bytes) : 0;
  }

  /** The free flash that windows of this size must leave for other applications. */
  long forOthersThanWindows(Account account, long bytes) {
    return shares.bytesToLeaveFree(account, bytes);
  }

  private long forWindows(long unmetBytes) {
    return unmetBytes - nodeShortLived.flashBytes();
  }

  private long limitIfSmall(Account account, long fileBytes, long peakBytes) {
    boolean small = account.flashBytes() + fileBytes <= shares.shareBytes() / SMALL_SHARE_DIVISOR;
    return small ? Math.min(peakBytes, shares.ceilingBytes() / SMALL_YIELD_DIVISOR) : peakBytes;
  }
}
