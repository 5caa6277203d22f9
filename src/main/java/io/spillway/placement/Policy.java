package io.spillway.placement;

import static java.util.stream.Collectors.toList;

import io.spillway.protocol.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides where files go. It reads the ledger's accounts, changes none and does no I/O. */
final class Policy {
  private static final long KIB = 1024;
  private static final long MIB = 1024 * KIB;

  private final List<Volume> flash;
  private final HddChoice hdds;

  Policy(List<Volume> volumes) {
    flash = volumes.stream().filter(volume -> volume.flash).collect(toList());
    hdds = new HddChoice(volumes.stream().filter(volume -> !volume.flash).collect(toList()));
  }

  /** Returns null when nothing has room. */
  @Nullable Placement place(Request request, long now) {
    if (request.tenant.role == Role.APPLICATION_MASTER) {
      return onHdd(request, Reason.KEPT_ON_HDD, now);
    }
    Volume roomiest = roomiestFlash(request.candidates, now);
    if (roomiest == null) {
      return onHdd(request, Reason.FLASH_UNAVAILABLE, now);
    }
    long promise = firstPromise(request, roomiest);
    Reason reason = admit(request, roomiest, promise);
    return reason.isSpill()
        ? onHdd(request, reason, now)
        : new Placement(roomiest, reason, promise);
  }

  @Nullable Placement onHdd(Request request, Reason reason, long now) {
    boolean scratch = request.kind == Kind.SCRATCH;
    Volume hdd = scratch ? hdds.next(0, request.candidates, now) : hdds.leastLoaded(request, now);
    // On a hard disk a promise only steers the next files elsewhere.
    long promise = request.expectedBytes > 0 ? request.expectedBytes : MIB;
    return hdd == null ? null : new Placement(hdd, reason, scratch ? 0 : promise);
  }

  @Nullable Volume forNodeManager(long hintBytes, long candidates, long now) {
    return hdds.next(hintBytes, candidates, now);
  }

  /** How many more bytes a file on flash may write: at least those needed, or 0. */
  long extend(Request request, Volume volume, long writtenBytes, long neededBytes, long now) {
    long room =
        Math.min(volume.roomBytes() - slack(volume), promisableByShare(request, neededBytes));
    if (volume.health(now) != Health.READY || room < neededBytes) {
      return 0;
    }
    long wanted = Math.max(step(volume), writtenBytes / 4);
    return Math.max(neededBytes, Math.min(wanted, room / 4));
  }

  private Reason admit(Request request, Volume volume, long promise) {
    long roomAfter = volume.roomBytes() - promise;
    // A rescue copies a whole file, so the last of the room is kept for files already under way.
    long kept = request.kind == Kind.INDEX ? slack(volume) : volume.ceilingBytes() / 50;
    if (roomAfter < kept) {
      return Reason.FLASH_FULL;
    }
    if (request.isUnbounded() && request.tenant.isRetry()) {
      return Reason.RETRY;
    }
    if (request.isUnbounded() && roomAfter < volume.ceilingBytes() / 2) {
      return Reason.ROOM_NOT_AMPLE;
    }
    boolean withinShare = promisableByShare(request, promise) >= promise;
    return withinShare ? Reason.FLASH_HAS_ROOM : Reason.OVER_SHARE;
  }

  // Promises cost a container nothing, so no application may hold all of flash with them alone.
  private long promisableByShare(Request request, long wantedBytes) {
    if (!request.contended || wantedBytes == 0) {
      return Long.MAX_VALUE;
    }
    long ceilings = 0;
    for (Volume volume : flash) {
      ceilings += volume.ceilingBytes();
    }
    return ceilings * 3 / 4 - request.tenant.account.promisedFlashBytes;
  }

  private @Nullable Volume roomiestFlash(long candidates, long now) {
    Volume best = null;
    for (Volume volume : flash) {
      if (volume.isAmong(candidates)
          && volume.isUsable(now)
          && (best == null || volume.roomBytes() > best.roomBytes())) {
        best = volume;
      }
    }
    return best;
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
    return Math.max(said, request.expectedBytes) + request.expectedBytes / 32 + 4 * KIB;
  }

  private static long step(Volume volume) {
    return Math.max(256 * KIB, Math.min(volume.ceilingBytes() / 256, 64 * MIB));
  }

  /** Room left for what no lease covers: directories, links and the ends of blocks. */
  private static long slack(Volume volume) {
    return volume.ceilingBytes() / 200;
  }
}
