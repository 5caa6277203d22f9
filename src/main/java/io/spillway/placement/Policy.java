package io.spillway.placement;

import io.spillway.protocol.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides where files go. It reads the ledger's accounts, changes none and does no I/O. */
final class Policy {
  private static final long KIB = 1024;
  private static final long MIB = 1024 * KIB;

  /** The last part of the write budget, in which ever more valuable writes are shed. */
  private static final double SHEDDING_SHARE = 0.2;

  private final List<Volume> flash;
  private final HddChoice hdds;
  private final FairShares shares;

  Policy(List<Volume> flash, List<Volume> hdds, FairShares shares) {
    this.flash = flash;
    this.hdds = new HddChoice(hdds);
    this.shares = shares;
  }

  /** Returns null when nothing has room. */
  @Nullable Decision place(Request request, long now) {
    Role role = request.container.role;
    if (role == Role.APPLICATION_MASTER
        || (role == Role.SPARK_EXECUTOR && request.kind == Kind.SCRATCH)) {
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
        allRoom += Math.max(0, volume.roomBytes() - kept(request, volume)) / volume.sharersOfRoom();
        roomiest =
            roomiest == null || volume.roomBytes() > roomiest.roomBytes() ? volume : roomiest;
      }
    }
    if (roomiest == null) {
      return onHdd(request, reason, now);
    }
    long promise = firstPromise(request, roomiest);
    reason = admit(request, roomiest, promise, allRoom, now);
    return reason.isOverflow()
        ? onHdd(request, reason, now)
        : new Decision(roomiest, reason, promise);
  }

  @Nullable Decision onHdd(Request request, Reason reason, long now) {
    boolean scratch = request.kind == Kind.SCRATCH;
    Volume hdd = scratch ? hdds.next(0, request.candidates, now) : hdds.leastBusy(request, now);
    // On a hard disk a promise only steers the next files elsewhere.
    long promise = request.expectedBytes > 0 ? request.expectedBytes : MIB;
    return hdd == null ? null : new Decision(hdd, reason, scratch ? 0 : promise);
  }

  @Nullable Volume forNodeManager(long hintBytes, long candidates, long now) {
    return hdds.next(hintBytes, candidates, now);
  }

  /** How many more bytes a file on flash may write: at least those needed, or 0. */
  long extend(Request request, Volume volume, long writtenBytes, long neededBytes, long now) {
    long room = volume.roomBytes() - slack(volume);
    // A small step is not worth a rescue, but an application cannot pass its share by steps alone.
    if (writtenBytes + neededBytes > volume.ceilingBytes() / 4
        || request.container.account.promisedFlashBytes > volume.ceilingBytes() / 4) {
      room -= shares.forOthers(request.container.account, Kind.OTHER, neededBytes, now);
    }
    // A silent drive may only be slow, and if it is hung no file can be rescued from it.
    Health health = volume.health(now);
    if ((health != Health.READY && health != Health.SILENT)
        || volume.draining
        || room < neededBytes) {
      return 0;
    }
    long wanted = Math.max(step(volume), writtenBytes / 4);
    return Math.max(neededBytes, Math.min(wanted, room / 4));
  }

  private Reason admit(Request request, Volume volume, long promise, long allRoom, long now) {
    long roomAfter = volume.roomBytes() - promise;
    if (roomAfter < kept(request, volume)) {
      return Reason.FLASH_FULL;
    }
    if (request.isUnbounded() && request.container.isRetry()) {
      return Reason.RETRY;
    }
    if (request.isUnbounded() && roomAfter < volume.ceilingBytes() / 2) {
      return Reason.ROOM_NOT_AMPLE;
    }
    Account account = request.container.account;
    long left =
        Math.max(0, allRoom - promise) - shares.forShortLived(account, request.kind, promise, now);
    if (left < 0) {
      return Reason.HELD_BACK;
    }
    return left < shares.forOthers(account, request.kind, promise, now)
        ? Reason.OVER_SHARE
        : Reason.FLASH_HAS_ROOM;
  }

  // Wear is by the byte, however briefly it is held, so here plain spills are the first to go.
  private static boolean isWorthItsWear(Request request, Volume volume) {
    double value = request.container.account.valuePerByte(request.kind);
    return 1 - volume.writeBudgetSpent >= SHEDDING_SHARE / value || request.kind == Kind.INDEX;
  }

  private static long firstPromise(Request request, Volume volume) {
    if (request.kind == Kind.SCRATCH) {
      return 0;
    }
    if (request.expectedBytes == 0) {
      return request.kind == Kind.INDEX ? 64 * KIB : step(volume);
    }
    // Hints leave out framing and checksums, and a file takes whole blocks. A writer of unknown
    // make may never ask for more, so it is promised no less than it said.
    long said = request.kind == Kind.OTHER ? request.hintBytes : 0;
    return Math.max(said, request.expectedBytes) + request.expectedBytes / 128 + 4 * KIB;
  }

  private static long step(Volume volume) {
    return Math.max(256 * KIB, Math.min(volume.ceilingBytes() / 256, 64 * MIB));
  }

  /** A rescue copies a whole file, so the last of the room is kept for files already under way. */
  private static long kept(Request request, Volume volume) {
    return request.kind == Kind.INDEX ? slack(volume) : 2 * slack(volume);
  }

  /** Room left for what no lease covers: directories, links and the ends of blocks. */
  private static long slack(Volume volume) {
    return volume.ceilingBytes() / 200;
  }
}
