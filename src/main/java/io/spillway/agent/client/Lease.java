package io.spillway.agent.client;

import io.spillway.protocol.Extension;
import io.spillway.protocol.Kind;
import io.spillway.protocol.PlacementService;
import org.jspecify.annotations.Nullable;

/**
 * The right to write some bytes on a volume. Files draw on it, and it ends when the last of them
 * leaves. On a hard disk it never runs out and only counts.
 */
public final class Lease {
  /** Until they are reported, written bytes count twice: as used and as promised. */
  private static final long MIN_REPORT_BYTES = 256 << 10;

  private static final int REPORTS_PER_GRANT = 64;

  public final int volume;
  public final boolean flash;
  private final Kind kind;
  private final Leases leases;
  private final PlacementService service;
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
    this.service = leases.client.service;
    this.id = id;
    this.kind = kind;
    this.volume = volume;
    this.flash = leases.dirs.isFlash(volume);
    this.creditBytes = creditBytes;
    reportEveryBytes = Math.max(MIN_REPORT_BYTES, creditBytes / REPORTS_PER_GRANT);
  }

  /** Adds a file, to this lease or to the one that took over from it. Null once both have ended. */
  public synchronized @Nullable Lease join() {
    if (refused || writers == 0) {
      return successor == null ? null : successor.join();
    }
    writers++;
    files++;
    return this;
  }

  /** Takes at least the bytes needed and at most those wanted, or returns 0. */
  public synchronized long draw(long neededBytes, long wantedBytes) {
    if (!flash) {
      return overdraw(wantedBytes);
    }
    if (creditBytes < neededBytes && !refused) {
      long lacking = neededBytes - creditBytes;
      Extension answer = service.extend(id, kind, volume, takeUnreported(), lacking);
      long granted = answer != null ? answer.grantedBytes : leases.extendUnasked(volume, lacking);
      creditBytes += granted;
      reportEveryBytes = Math.max(MIN_REPORT_BYTES, granted / REPORTS_PER_GRANT);
      refused = granted == 0;
    }
    long bytes = Math.max(neededBytes, Math.min(wantedBytes, reportEveryBytes));
    return creditBytes < neededBytes ? 0 : overdraw(Math.min(bytes, creditBytes));
  }

  /** Takes these bytes whether or not they were promised. */
  public synchronized long overdraw(long bytes) {
    creditBytes -= bytes;
    leases.count(bytes);
    return bytes;
  }

  /** Accounts for a draw. */
  public synchronized void settle(long writtenBytes, long unusedBytes) {
    creditBytes += unusedBytes;
    leases.count(-unusedBytes);
    unreportedBytes += writtenBytes;
    if (unreportedBytes >= reportEveryBytes) {
      service.wrote(id, kind, volume, takeUnreported());
    }
  }

  /** Has this much promised for a writer that draws nothing. Returns false if it should leave. */
  public synchronized boolean reserve(long bytes) {
    long lacking = Math.max(0, bytes - creditBytes);
    Extension answer = service.extend(id, kind, volume, 0, lacking);
    long granted = answer != null ? answer.grantedBytes : leases.extendUnasked(volume, bytes);
    creditBytes += answer != null ? granted : 0;
    return granted > 0;
  }

  public synchronized boolean hasPromise() {
    return creditBytes > 0;
  }

  /** Reports what such a writer has written. */
  public synchronized void report(long bytes) {
    creditBytes = Math.max(0, creditBytes - bytes);
    leases.count(bytes);
    service.wrote(id, kind, volume, bytes);
  }

  /** A lease on one of these hard disks for a file of this size, shared if this one is. */
  public synchronized @Nullable Lease successor(long sizeBytes, long hdds) {
    refused = true;
    Lease next = successor;
    next = next != null && (hdds & AppDirs.bit(next.volume)) != 0 ? next.join() : null;
    successor = next != null ? next : leases.placeAgain(kind, sizeBytes, hdds);
    return successor;
  }

  public synchronized void leave() {
    if (--writers == 0) {
      service.release(id, kind, volume, takeUnreported(), files);
    }
  }

  /** Reports that a file of this size has left this lease's volume in mid-write. */
  public synchronized void rescued(long sizeBytes) {
    service.wrote(id, kind, volume, takeUnreported());
    service.rescued(id, kind, volume, sizeBytes);
  }

  private long takeUnreported() {
    long bytes = unreportedBytes;
    unreportedBytes = 0;
    return bytes;
  }
}
