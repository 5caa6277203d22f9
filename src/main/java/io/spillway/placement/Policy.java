package io.spillway.placement;

import io.spillway.protocol.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides where files go. It reads accounts and volumes, changes none and does no I/O. */
final class Policy {
  /** In the last fifth of the write budget, ever more valuable files are sent to hard disks. */
  private static final double BUDGET_RESERVE_SHARE = 0.2;

  /** Half a percent of the ceiling is left for what no lease covers: dirs, links and block ends. */
  private static final int OVERHEAD_DIVISOR = 200;

  /** A rescue copies a whole file, so another half percent is kept for files already under way. */
  private static final int UNDER_WAY_DIVISOR = 200;

  /** A work dir cannot be counted or rescued, so it needs half of the ceiling to be free. */
  private static final int AMPLE_ROOM_DIVISOR = 2;

  private final List<Volume> flash;
  private final HddChoice hdds;
  private final HoldBack holdBack;

  Policy(Volumes volumes, HoldBack holdBack) {
    this.flash = volumes.flash;
    this.hdds = new HddChoice(volumes.hdds);
    this.holdBack = holdBack;
  }

  /** Returns null when nothing has room. */
  @Nullable Decision place(Request request, long now) {
    Container container = request.container;
    if (!container.competesForFlash()
        || (container.keepsWorkDirOnHdd() && request.kind == Kind.SCRATCH)) {
      return onHdd(request, Reason.KEPT_ON_HDD, now);
    }
    Volume roomiest = null;
    Reason reason = Reason.FLASH_UNAVAILABLE;
    long allRoom = 0;
    for (Volume volume : flash) {
      if (!volume.isAmong(request.candidates) || !volume.isUsable(now)) {
        continue;
      }
      reason = Reason.WRITE_BUDGET;
      if (isWorthItsWear(request, volume)) {
        long room = volume.roomBytes();
        allRoom += Math.max(0, room - marginBytes(request, volume)) / volume.volumesSharingRoom();
        roomiest = roomiest == null || room > roomiest.roomBytes() ? volume : roomiest;
      }
    }
    if (roomiest == null) {
      return onHdd(request, reason, now);
    }
    long promise = Promises.firstOnFlash(request, roomiest);
    reason = admit(request, roomiest, promise, allRoom, now);
    return reason.isOverflow()
        ? onHdd(request, reason, now)
        : new Decision(roomiest, reason, promise);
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
    long room = volume.roomBytes() - volume.ceilingBytes() / OVERHEAD_DIVISOR;
    // Fair shares are not worth the rescue of a small file. They do apply to a huge file, and to
    // many promises, or an application could take the whole drive by extensions alone.
    long crowdingBytes = volume.ceilingBytes() / HoldBack.CROWDING_DIVISOR;
    if (writtenBytes + neededBytes > crowdingBytes
        || account.promisedFlashBytes() > crowdingBytes) {
      room -= holdBack.forOthersIfCrowding(account, neededBytes);
    }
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

  /**
   * A window saves more hard-disk time than any file, so it leaves room only for other
   * applications.
   */
  @Nullable Decision placeWindows(Account account, long leastBytes, long wantedBytes, long now) {
    Volume roomiest = null;
    for (Volume volume : flash) {
      if (takesWindows(volume, now)
          && (roomiest == null || roomForMoreWindows(volume) > roomForMoreWindows(roomiest))) {
        roomiest = volume;
      }
    }
    long room =
        roomiest == null
            ? 0
            : roomForMoreWindows(roomiest) - holdBack.forOthersThanWindows(account, wantedBytes);
    return roomiest == null || room < leastBytes
        ? null
        : new Decision(roomiest, Reason.FLASH_HAS_ROOM, Math.min(room, wantedBytes));
  }

  private static boolean takesWindows(Volume volume, long now) {
    return volume.isUsable(now) && volume.writeBudgetSpent() < 1;
  }

  private static long roomForMoreWindows(Volume volume) {
    long ceiling = volume.ceilingBytes();
    long room = volume.roomBytes() - ceiling / OVERHEAD_DIVISOR - ceiling / UNDER_WAY_DIVISOR;
    return Math.max(0, Math.min(room, ceiling / WindowReserve.MAX_DIVISOR - volume.windowBytes()));
  }

  private Reason admit(Request request, Volume volume, long promise, long allRoom, long now) {
    long roomAfter = volume.roomBytes() - promise;
    if (roomAfter < marginBytes(request, volume)) {
      return Reason.FLASH_FULL;
    }
    if (request.isUnbounded() && request.container.isRetry()) {
      return Reason.RETRY;
    }
    if (request.kind.isEstimated() && !hasAmpleRoom(request, volume)) {
      return Reason.ROOM_NOT_AMPLE;
    }
    Account account = request.container.account;
    long left =
        Math.max(0, allRoom - promise)
            - holdBack.forShortLived(account, request.kind, promise, now);
    if (left < 0) {
      return Reason.HELD_BACK;
    }
    return left < holdBack.forOthers(account, request.kind, promise, now)
        ? Reason.OVER_SHARE
        : Reason.FLASH_HAS_ROOM;
  }

  /** For a writer that cannot be rescued, running out must be no likelier than on a hard disk. */
  private boolean hasAmpleRoom(Request request, Volume volume) {
    if (request.kind == Kind.SCRATCH) {
      return volume.roomBytes() >= volume.ceilingBytes() / AMPLE_ROOM_DIVISOR;
    }
    if (!request.isUnbounded()) {
      return volume.roomBytes() - marginBytes(request, volume) >= request.hintBytes;
    }
    return !volume.isTight()
        && volume.freeBytes() - volume.promisedBytes() >= hdds.freeBytesOf(request.home);
  }

  // Each byte wears the drive however briefly it stays, so here spills are the first to overflow.
  private static boolean isWorthItsWear(Request request, Volume volume) {
    double value = request.container.account.profile().valuePerByte(request.kind);
    return 1 - volume.writeBudgetSpent() >= BUDGET_RESERVE_SHARE / value
        || request.kind == Kind.INDEX;
  }

  /** The room that a new file must leave. An index is small, and finishes a file under way. */
  private static long marginBytes(Request request, Volume volume) {
    long ceiling = volume.ceilingBytes();
    return ceiling / OVERHEAD_DIVISOR
        + (request.kind == Kind.INDEX ? 0 : ceiling / UNDER_WAY_DIVISOR);
  }
}
