package io.spillway.nodemanager.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.placement.Session;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Placement;

/** The lease of the merged files that one application starts together, of which there are many. */
final class MergeLease {
  /** Spark pushes no larger block by default. */
  private static final long BLOCK_BYTES = 1 << 20;

  /** A file that starts later than this gets a decision of its own. */
  private static final long JOIN_NANOS = SECONDS.toNanos(1);

  final Session session;
  final int volume;
  final boolean flash;

  private final int id;
  private final long startedAt = System.nanoTime();
  private long creditBytes;
  private int files;
  private int openFiles;
  private boolean ended;

  MergeLease(Session session, int id, Placement placement, boolean flash) {
    this.session = session;
    this.id = id;
    this.flash = flash;
    volume = placement.volume;
    creditBytes = placement.promisedBytes;
  }

  /** Adds a file, unless it is too late. */
  synchronized boolean join() {
    boolean inTime = files == 0 || (!ended && System.nanoTime() - startedAt < JOIN_NANOS);
    files += inTime ? 1 : 0;
    openFiles += inTime ? 1 : 0;
    return inTime;
  }

  synchronized boolean hasRoomForBlock() {
    if (flash && creditBytes < BLOCK_BYTES) {
      tell(() ->
          creditBytes +=
              session.extend(id, Kind.SEQUENTIAL, volume, 0, BLOCK_BYTES - creditBytes)
                  .grantedBytes);
    }
    return !flash || creditBytes >= BLOCK_BYTES;
  }

  synchronized void wrote(long bytes) {
    creditBytes = Math.max(0, creditBytes - bytes);
    tell(() -> session.wrote(id, Kind.SEQUENTIAL, volume, bytes));
  }

  synchronized void leave() {
    if (--openFiles == 0) {
      tell(() -> session.release(id, Kind.SEQUENTIAL, volume, 0, files));
      ended = true;
    }
  }

  private void tell(Runnable call) {
    try {
      if (!ended) {
        call.run();
      }
    } catch (IllegalStateException applicationEnded) {
      ended = true;
    }
  }
}
