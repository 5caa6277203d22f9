package io.spillway.placement;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.protocol.MoveOrder;
import java.util.Collection;
import java.util.Comparator;

/** Decides when output should leave flash, and how fast. */
final class MovePolicy {
  /** Agents and readers are looked at once a second, so a shorter pause cannot be told from use. */
  private static final long MIN_IDLE_NANOS = SECONDS.toNanos(3);

  /** Moves take the hard disks' idle time, and at least this share of their time. */
  private static final double LEAST_SHARE_OF_DISKS = 0.25;

  private final Volumes volumes;
  private final Collection<Account> accounts;
  private final FairShares shares;

  /** For how long output must have gone unused to be cold. */
  private long coldNanos = Long.MAX_VALUE;

  /** The free room for which cold output is moved. */
  private long wantedRoomBytes;

  /** How fast each application that is moving output may do so. */
  private double bytesPerSecond = FileProfile.HDD_BYTES_PER_SECOND;

  MovePolicy(Volumes volumes, Collection<Account> accounts, FairShares shares) {
    this.volumes = volumes;
    this.accounts = accounts;
    this.shares = shares;
  }

  void refresh(long now) {
    // The largest writer's next file is the first to overflow. It can be expected to stay for as
    // long as its application takes to write what it holds, and half of that is spent waiting.
    accounts.stream()
        .filter(each -> each.isActive(now) && each.pace().recentBytes() >= 1)
        .max(Comparator.comparingLong(Account::heldBytes))
        .ifPresent(largest ->
            coldNanos =
                Math.max(
                    MIN_IDLE_NANOS, (long) (largest.pace().nanosToWrite(largest.heldBytes()) / 2)));
    double recent =
        accounts.stream()
            .mapToDouble(each ->
                each.pace().recentLastingBytes()
                    + (double) each.lackingBytes(now, /* forMoves= */ false))
            .sum();
    long ceiling = shares.ceilingBytes();
    wantedRoomBytes =
        (long) Math.min(recent + (double) ceiling / Volume.SPARE_DIVISOR, ceiling / 2.0);

    double disks =
        volumes.hdds.stream()
            .filter(hdd -> hdd.isReadable(now))
            .mapToDouble(hdd -> Math.max(LEAST_SHARE_OF_DISKS, 1 - hdd.load().busyShare()))
            .sum();
    long movers = accounts.stream().filter(each -> each.moves().isUnderWay(now)).count();
    bytesPerSecond =
        Math.max(LEAST_SHARE_OF_DISKS, disks)
            * FileProfile.HDD_BYTES_PER_SECOND
            / Math.max(1, movers);
  }

  /** Charges an application for a move that it is about to make. */
  void starting(Account account, long bytes, long now) {
    account.moves().start((long) (bytes / bytesPerSecond * SECONDS.toNanos(1)), now);
  }

  /**
   * Says which of an application's output should move now.
   *
   * @param agentKnowsLastUse whether the agent knows when it last touched each output; if not, the
   *     whole application must have been idle
   */
  MoveOrder order(Account account, boolean agentKnowsLastUse, long now) {
    Volume fullest = null;
    boolean mayMove = account.moves().mayStart(now);
    for (Volume volume : volumes.flash) {
      if (account.heldOn(volume).bytes() == 0) {
        continue;
      }
      // Only these agents can move indexes too, and so empty a drive.
      if (volume.isDraining() && volume.isReadable(now) && agentKnowsLastUse && mayMove) {
        return MoveOrder.everythingOn(volume.index);
      }
      if (volume.isUsable(now) && volume.crowdsNativeWriters()) {
        return MoveOrder.outputIdleFor(volume.index, 0);
      }
      if (volume.isUsable(now) && (fullest == null || volume.roomBytes() < fullest.roomBytes())) {
        fullest = volume;
      }
    }
    if (fullest == null || !mayMove) {
      return MoveOrder.NONE;
    }
    long justMoved = account.moves().justMovedBytes(now);
    long freeBytes = volumes.usableFlashRoomBytes(now) + justMoved;
    if (shares.bytesUnderCap(account) < 0
        || (fullest.hasBeenTight() && keepsOutBetterFiles(account, freeBytes, now))) {
      return MoveOrder.outputIdleFor(fullest.index, 0);
    }
    boolean cold =
        fullest.hasBeenTight()
            && freeBytes < wantedRoomBytes
            && account.nanosSinceOutputRead(now) >= coldNanos
            && (agentKnowsLastUse || account.nanosSinceActive(now) >= coldNanos);
    return cold
        ? MoveOrder.outputIdleFor(fullest.index, NANOSECONDS.toMillis(coldNanos))
        : MoveOrder.NONE;
  }

  /** Moving an output costs the hard disks no more than if it had overflowed in the first place. */
  private boolean keepsOutBetterFiles(Account account, long freeBytes, long now) {
    long lacking = account.lackingBytes(now, /* forMoves= */ true);
    return account.flashBytes() + lacking > account.share().bytes
        && freeBytes < lacking + shares.owedToOthers(account) + shares.forNewcomers(account);
  }
}
