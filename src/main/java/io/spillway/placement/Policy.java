package io.spillway.placement;

import io.spillway.protocol.Kind;
import io.spillway.protocol.Reason;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides where files go. It reads accounts and volumes, changes none and does no I/O.
 *
 * <p>Flash goes to what saves the most hard-disk time for the flash that it holds. Short-lived
 * files and windows use the same room many times, so they come first. Then comes the output of
 * applications within their shares, which are the small ones and give it back soonest.
 */
final class Policy {
  /** In the last fifth of the write budget, ever more valuable files are sent to hard disks. */
  private static final double BUDGET_RESERVE_SHARE = 0.2;

  private final List<Volume> flash;
  private final HddChoice hdds;
  private final FairShares shares;

  Policy(Volumes volumes, FairShares shares) {
    this.flash = volumes.flash;
    this.hdds = new HddChoice(volumes.hdds);
    this.shares = shares;
  }

  /** Returns null when nothing has room. */
  @Nullable Decision place(Request request, long now) {
    Container container = request.container;
    if (!container.competesForFlash()
        || (container.keepsWorkDirOnHdd() && request.kind == Kind.SCRATCH)) {
      return onHdd(request, Reason.KEPT_ON_HDD, now);
    }
    Volume best = null;
    Reason reason = Reason.FLASH_UNAVAILABLE;
    long allRoom = 0;
    for (Volume volume : flash) {
      if (!volume.isAmong(request.candidates) || !volume.isUsable(now)) {
        continue;
      }
      reason = Reason.WRITE_BUDGET;
      if (isWorthItsWear(request, volume)) {
        allRoom += Math.max(0, roomFor(request.kind, volume)) / volume.volumesSharingRoom();
        best = best == null || isBetter(request, volume, best) ? volume : best;
      }
    }
    if (best == null) {
      return onHdd(request, reason, now);
    }
    long promise = Promises.firstOnFlash(request, best);
    reason = admit(request, best, promise, allRoom, now);
    return reason.isOverflow() ? onHdd(request, reason, now) : new Decision(best, reason, promise);
  }

  /** Returns null when no hard disk has room. */
  @Nullable Decision onHdd(Request request, Reason reason, long now) {
    Volume hdd =
        request.kind == Kind.SCRATCH
            ? hdds.next(0, request.candidates, now)
            : hdds.leastBusy(request, now);
    return hdd == null ? null : new Decision(hdd, reason, Promises.onHdd(request));
  }

  @Nullable Volume forNodeManager(long hintBytes, long candidates, long now) {
    return hdds.next(hintBytes, candidates, now);
  }

  /** How many more bytes a file on flash may write: at least those needed, or 0. */
  long extend(Account account, Lease lease, long neededBytes, long now) {
    Volume volume = lease.volume;
    // What a native writer has written over its life says nothing about what it will need.
    long writtenBytes = lease.kind == Kind.NATIVE ? 0 : lease.writtenBytes();
    long room = volume.roomToFinishFiles();
    // Shares are not worth a rescue, unless one file or the promises alone would exceed the share.
    if (Math.max(writtenBytes, account.promisedFlashBytes()) + neededBytes
        > account.share().bytes) {
      room -= forOthers(account);
    }
    room = Math.min(room, shares.bytesUnderCap(account));
    // A silent drive may only be slow, and if it is hung no file can be rescued from it.
    Health health = volume.health(now);
    if ((health != Health.READY && health != Health.SILENT)
        || volume.isDraining()
        || room < neededBytes) {
      return 0;
    }
    return lease.kind == Kind.NATIVE
        ? Math.max(1, neededBytes)
        : Promises.nextOnFlash(volume, writtenBytes, neededBytes, room);
  }

  /** The flash that windows have or could have. */
  long roomForWindows(long now) {
    long bytes = 0;
    for (Volume volume : flash) {
      if (takesWindows(volume, now)) {
        bytes += (roomForMoreWindows(volume) + volume.windowBytes()) / volume.volumesSharingRoom();
      }
    }
    return bytes;
  }

  /** Returns null if there is no room for the least that will do. */
  @Nullable Decision placeWindows(Account account, long leastBytes, long wantedBytes, long now) {
    Volume roomiest =
        flash.stream()
            .filter(volume -> takesWindows(volume, now))
            .max(Comparator.comparingLong(Policy::roomForMoreWindows))
            .orElse(null);
    if (roomiest == null) {
      return null;
    }
    long room = Math.min(roomForMoreWindows(roomiest), shares.bytesUnderCap(account));
    if (account.passingBytes() + wantedBytes > account.share().bytes) {
      room = Math.min(room, roomiest.roomForNewFiles() - shares.owedToOthers(account));
    }
    return room < leastBytes
        ? null
        : new Decision(roomiest, Reason.FLASH_HAS_ROOM, Math.min(room, wantedBytes));
  }

  private Reason admit(Request request, Volume volume, long promise, long allRoom, long now) {
    Account account = request.container.account;
    if (shares.bytesUnderCap(account) <= promise) {
      return Reason.OVER_CAP;
    }
    if (!fits(request, volume)) {
      return Reason.FLASH_FULL;
    }
    if (request.isUnbounded() && request.container.isRetry()) {
      return Reason.RETRY;
    }
    if (request.kind.isEstimated() && !hasAmpleRoom(request, volume)) {
      return Reason.ROOM_NOT_AMPLE;
    }
    if (request.kind == Kind.INDEX) {
      return Reason.FLASH_HAS_ROOM;
    }
    long roomAfter = allRoom - promise;
    if (!account.profile().isLasting(request.kind)) {
      boolean crowding =
          account.passingBytes() + promise > account.share().bytes
              && roomAfter < forOthers(account);
      return crowding ? Reason.OVER_SHARE : Reason.FLASH_HAS_ROOM;
    }
    return volume.hasBeenTight()
        ? admitLasting(account, promise, roomAfter, now)
        : Reason.FLASH_HAS_ROOM;
  }

  /** A file that will stay must leave room for those that are worth more. */
  private Reason admitLasting(Account account, long bytes, long roomAfter, long now) {
    long held = account.flashBytes() + bytes;
    if (held <= Math.min(shares.forNewcomers(account), account.share().bytes)) {
      return Reason.FLASH_HAS_ROOM;
    }
    long lacking = account.lackingBytes(now, /* forMoves= */ false);
    if (held + lacking > account.share().bytes
        && roomAfter >= lacking
        && roomAfter < lacking + forOthers(account)) {
      return Reason.OVER_SHARE;
    }
    return roomAfter < lacking + shares.urgentForOthers(account) + shares.forNewcomers(account)
        ? Reason.HELD_BACK
        : Reason.FLASH_HAS_ROOM;
  }

  private long forOthers(Account account) {
    return shares.owedToOthers(account) + shares.forNewcomers(account);
  }

  /** For a writer that cannot be rescued, running out must be no likelier than on a hard disk. */
  private boolean hasAmpleRoom(Request request, Volume volume) {
    long free = volume.freeBytes() - volume.promisedBytes();
    if (request.kind == Kind.SCRATCH) {
      return volume.roomBytes() >= volume.ceilingBytes() / 2
          || (!volume.isLowForNativeWriters() && free >= hdds.meanFreeBytes());
    }
    return request.isUnbounded()
        ? !volume.isLowForNativeWriters() && free >= hdds.freeBytesOf(request.home)
        : roomFor(request.kind, volume) >= request.hintBytes;
  }

  /** Drives take writes in proportion to their sizes, for bandwidth and so that they wear alike. */
  private static boolean isBetter(Request request, Volume volume, Volume other) {
    boolean either = !request.kind.isEstimated() && fits(request, volume) && fits(request, other);
    return either
        ? volume.recentWear() < other.recentWear()
        : volume.roomBytes() > other.roomBytes();
  }

  private static boolean fits(Request request, Volume volume) {
    return roomFor(request.kind, volume) >= Promises.firstOnFlash(request, volume);
  }

  // Each byte wears the drive however briefly it stays, so here spills are the first to overflow.
  private static boolean isWorthItsWear(Request request, Volume volume) {
    double value = request.container.account.profile().valuePerByte(request.kind);
    return 1 - volume.writeBudgetSpent() >= BUDGET_RESERVE_SHARE / value
        || request.kind == Kind.INDEX;
  }

  private static boolean takesWindows(Volume volume, long now) {
    return volume.isUsable(now) && volume.writeBudgetSpent() < 1;
  }

  private static long roomForMoreWindows(Volume volume) {
    long most = volume.ceilingBytes() / WindowSpace.MAX_DIVISOR - volume.windowBytes();
    return Math.max(0, Math.min(volume.roomForNewFiles(), most));
  }

  /** The room that a new file may take. An index is small, and finishes a file under way. */
  private static long roomFor(Kind kind, Volume volume) {
    return kind == Kind.INDEX ? volume.roomToFinishFiles() : volume.roomForNewFiles();
  }
}
