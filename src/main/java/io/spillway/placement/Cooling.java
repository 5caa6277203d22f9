package io.spillway.placement;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.protocol.Grant;
import java.util.List;

/** Decides when an application's unread output should leave flash. */
final class Cooling {
  /** Agents and readers are looked at once a second, so less than this cannot be told from use. */
  private static final long MIN_IDLE_NANOS = SECONDS.toNanos(3);

  final Turnover turnover = new Turnover();
  private final List<Volume> flash;
  private final Claims claims;
  private int turn;

  Cooling(List<Volume> flash, Claims claims) {
    this.flash = flash;
    this.claims = claims;
  }

  /** Whether any drive is full enough for output to be moved off it. */
  boolean isWanted() {
    return flash.stream().anyMatch(Cooling::wantsRoom);
  }

  /**
   * A volume to relieve, with the milliseconds for which output on it must have lain untouched.
   *
   * @param agentKnowsUse whether the agent knows when it last touched each output; if not, the
   *     whole application must have been idle
   */
  Grant order(Account account, boolean agentKnowsUse, long now) {
    Volume volume = flash.get(Math.floorMod(turn++, flash.size()));
    if (!wantsRoom(volume) || !volume.isUsable(now) || account.heldBytes[volume.index] == 0) {
      return Grant.NONE;
    }
    // By half a turnover, the space would have saved another file about what the move will cost.
    long coldNanos = turnover.nanos() / (claims.isStarvingOthers(account) ? 16 : 2);
    // Output stays unless flash has been tight since it was last used.
    long idleNanos = Math.max(Math.max(coldNanos, MIN_IDLE_NANOS), now - volume.tightAt);
    boolean cold =
        now - account.readAt >= idleNanos && (agentKnowsUse || now - account.activeAt >= idleNanos);
    return cold ? new Grant(volume.index, NANOSECONDS.toMillis(idleNanos)) : Grant.NONE;
  }

  private static boolean wantsRoom(Volume volume) {
    return volume.hasBeenTight && volume.roomBytes() < volume.ceilingBytes() / 2;
  }
}
