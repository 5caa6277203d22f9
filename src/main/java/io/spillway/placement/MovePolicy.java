package io.spillway.placement;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.protocol.MoveOrder;
import java.util.Comparator;
import java.util.List;

/**
 * Decides when output should leave flash: when it is cold, when it keeps other applications from
 * their shares, when its own windows or a native writer need the room, or when its drive is being
 * drained.
 */
final class MovePolicy {
  /** Agents and readers are looked at once a second, so a shorter pause cannot be told from use. */
  private static final long MIN_IDLE_NANOS = SECONDS.toNanos(3);

  /** In half a turnover, the space would have saved another file about what the move costs. */
  private static final int COLD_TURNOVER_DIVISOR = 2;

  /** Moving stops at half of the ceiling, from where the drive takes files of every kind again. */
  private static final int ENOUGH_ROOM_DIVISOR = 2;

  private final List<Volume> flash;
  private final FairShares shares;
  private final Turnover turnover;
  private final WindowReserve windows;
  private final Demand shortLived;

  MovePolicy(
      List<Volume> flash,
      FairShares shares,
      Turnover turnover,
      WindowReserve windows,
      Demand shortLived) {
    this.windows = windows;
    this.shortLived = shortLived;
    this.flash = flash;
    this.shares = shares;
    this.turnover = turnover;
  }

  /**
   * Says which of an application's output should move now.
   *
   * @param agentKnowsLastUse whether the agent knows when it last touched each output; if not, the
   *     whole application must have been idle
   */
  MoveOrder order(Account account, boolean agentKnowsLastUse, long now) {
    // Only Spark's agents know last use, and only Spark's files have their names on a hard disk.
    // Any other file would leave a link behind, so moving it would not empty the drive.
    if (agentKnowsLastUse) {
      for (Volume each : flash) {
        if (each.isDraining() && account.heldOn(each).bytes() > 0 && each.isReadable(now)) {
          return MoveOrder.everythingOn(each.index);
        }
      }
    }
    Volume volume =
        flash.stream()
            .filter(each -> needsRoom(each) && each.isUsable(now))
            .max(Comparator.comparingLong(each -> account.heldOn(each).bytes()))
            .orElse(null);
    if (volume == null || account.heldOn(volume).bytes() == 0) {
      return MoveOrder.NONE;
    }
    long freeBytes = flash.stream().mapToLong(each -> Math.max(0, each.roomBytes())).sum();
    // Moving an output costs the hard disks no more than if it had overflowed in the first place.
    long soonFreeBytes = freeBytes + shortLived.flashBytes() + account.justMovedBytes(now);
    if (volume.crowdsNativeWriters()
        || freeBytes < shares.bytesToSetFree(account)
        || soonFreeBytes < windows.bytesToSetFree(account, now)) {
      return MoveOrder.outputIdleFor(volume.index, 0);
    }
    long coldNanos = Math.max(turnover.nanos() / COLD_TURNOVER_DIVISOR, MIN_IDLE_NANOS);
    // Output stays unless flash has been tight since the output was last used.
    long idleNanos = Math.max(coldNanos, volume.nanosSinceTight(now));
    boolean cold =
        account.nanosSinceOutputRead(now) >= idleNanos
            && (agentKnowsLastUse || account.nanosSinceActive(now) >= idleNanos);
    return cold
        ? MoveOrder.outputIdleFor(volume.index, NANOSECONDS.toMillis(idleNanos))
        : MoveOrder.NONE;
  }

  private static boolean needsRoom(Volume volume) {
    return volume.hasBeenTight()
        && volume.roomBytes() < volume.ceilingBytes() / ENOUGH_ROOM_DIVISOR;
  }
}
