package io.spillway.placement;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.protocol.Grant;
import java.util.Comparator;
import java.util.List;

/**
 * Decides when output should leave flash: when it is cold, or when it starves other applications.
 */
final class MovePolicy {
  /** Agents and readers are looked at once a second, so less than this cannot be told from use. */
  private static final long MIN_IDLE_NANOS = SECONDS.toNanos(3);

  final Turnover turnover = new Turnover();
  private final List<Volume> flash;
  private final FairShares shares;

  MovePolicy(List<Volume> flash, FairShares shares) {
    this.flash = flash;
    this.shares = shares;
  }

  /** Whether any drive is full enough for output to be moved off it. */
  boolean isWanted() {
    return flash.stream().anyMatch(MovePolicy::wantsRoom);
  }

  /**
   * A volume to relieve, with the milliseconds for which output on it must have lain untouched.
   *
   * @param agentKnowsUse whether the agent knows when it last touched each output; if not, the
   *     whole application must have been idle
   */
  Grant order(Account account, boolean agentKnowsUse, long now) {
    for (Volume each : flash) {
      // The others' links would stay on the drive, so moving their files would not free it.
      if (each.draining
          && agentKnowsUse
          && account.heldBytes[each.index] > 0
          && each.health(now).isReadable()) {
        return new Grant(each.index, Grant.EVERYTHING);
      }
    }
    Volume volume =
        flash.stream()
            .filter(each -> wantsRoom(each) && each.isUsable(now))
            .max(Comparator.comparingLong(each -> account.heldBytes[each.index]))
            .orElse(null);
    if (volume == null || account.heldBytes[volume.index] == 0) {
      return Grant.NONE;
    }
    if (flash.stream().mapToLong(each -> Math.max(0, each.roomBytes())).sum()
        < shares.owedBy(account)) {
      return new Grant(volume.index, 0);
    }
    // By half a turnover, the space would have saved another file about what the move will cost.
    long coldNanos = Math.max(turnover.nanos() / 2, MIN_IDLE_NANOS);
    // Output stays unless flash has been tight since it was last used.
    long idleNanos = Math.max(coldNanos, now - volume.tightAt);
    boolean cold =
        now - account.readAt >= idleNanos && (agentKnowsUse || now - account.activeAt >= idleNanos);
    return cold ? new Grant(volume.index, NANOSECONDS.toMillis(idleNanos)) : Grant.NONE;
  }

  private static boolean wantsRoom(Volume volume) {
    return volume.hasBeenTight && volume.roomBytes() < volume.ceilingBytes() / 2;
  }
}
