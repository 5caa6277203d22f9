package io.spillway.agent;

import io.spillway.protocol.Grant;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import org.jspecify.annotations.Nullable;

/**
 * The right to write some bytes on a volume. Files draw on it, and it ends when the last of them
 * leaves. On a hard disk it never runs out and only counts.
 */
final class Lease {
  /** Until they are reported, written bytes count twice: as used and as promised. */
  private static final long MIN_REPORT_BYTES = 256 << 10;

  private static final int REPORTS_PER_GRANT = 64;

  final Kind kind;
  final int volume;
  final boolean flash;
  private final Leases leases;
  private final int id;

  private long creditBytes;
  private long unreportedBytes;
  private long reportEveryBytes;
  private int writers = 1;
  private int files = 1;
  private boolean refused;
  private @Nullable Lease successor;

  Lease(Leases leases, int id, Kind kind, int volume, long creditBytes) {
    this.leases = leases;
    this.id = id;
    this.kind = kind;
    this.volume = volume;
    this.flash = leases.dirs.isFlash(volume);
    this.creditBytes = creditBytes;
    reportEveryBytes = Math.max(MIN_REPORT_BYTES, creditBytes / REPORTS_PER_GRANT);
  }

  /** Adds a file, to this lease or to the one that took over from it. Null once both have ended. */
  synchronized @Nullable Lease join() {
    if (refused || writers == 0) {
      return successor == null ? null : successor.join();
    }
    writers++;
    files++;
    return this;
  }

  /** Takes at least the bytes needed and at most those wanted, or returns 0. */
  synchronized long draw(long neededBytes, long wantedBytes) {
    if (!flash) {
      return wantedBytes;
    }
    if (creditBytes < neededBytes && !refused) {
      Grant grant = leases.client.ask(message(Message.Verb.EXTEND, neededBytes - creditBytes));
      long granted = grant == null ? 0 : grant.bytes;
      creditBytes += granted;
      reportEveryBytes = Math.max(MIN_REPORT_BYTES, granted / REPORTS_PER_GRANT);
      refused = granted == 0;
    }
    long bytes = Math.max(neededBytes, Math.min(wantedBytes, reportEveryBytes));
    return creditBytes < neededBytes ? 0 : overdraw(Math.min(bytes, creditBytes));
  }

  /** Takes these bytes whether or not they were promised. */
  synchronized long overdraw(long bytes) {
    creditBytes -= bytes;
    return bytes;
  }

  /** Accounts for a draw. */
  synchronized void settle(long writtenBytes, long unusedBytes) {
    creditBytes += unusedBytes;
    unreportedBytes += writtenBytes;
    if (unreportedBytes >= reportEveryBytes) {
      leases.client.tell(message(Message.Verb.WROTE, 0));
    }
  }

  /** A lease on one of these hard disks for a file of this size, shared if this one is. */
  synchronized @Nullable Lease successor(long sizeBytes, long hdds) {
    refused = true;
    Lease next = successor;
    next = next != null && (hdds & AppDirs.bit(next.volume)) != 0 ? next.join() : null;
    successor = next != null ? next : leases.placeAgain(kind, sizeBytes, hdds);
    return successor;
  }

  synchronized void leave() {
    if (--writers == 0) {
      leases.client.tell(message(Message.Verb.RELEASE, files));
    }
  }

  /** Reports that a file of this size has left this lease's volume in mid-write. */
  synchronized void rescued(long sizeBytes) {
    leases.client.tell(message(Message.Verb.WROTE, 0));

    leases.client.tell(message(Message.Verb.RESCUED, sizeBytes));
  }

  private Message message(Message.Verb verb, long amount) {
    long written = unreportedBytes;
    unreportedBytes = 0;
    return new Message(verb, kind, volume, id, written, amount, 0);
  }
}
