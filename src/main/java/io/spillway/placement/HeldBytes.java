package io.spillway.placement;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.protocol.PlacementService;

/**
 * What one application holds on one volume: the last scan's figure, changed by what its agents have
 * reported since. Each change is passed on to the volume's total.
 */
final class HeldBytes {
  /** An agent's report of a small delete waits for its next poll, and it polls every second. */
  private static final long LATE_REPORT_NANOS = SECONDS.toNanos(3);

  private final Volume volume;
  private long bytes;
  private long addedSinceScanBegan;

  /** Bytes that recent scans have found gone, and whose deletes may still be reported. */
  private long vanishedBytes;

  private long vanishedAt;

  HeldBytes(Volume volume) {
    this.volume = volume;
  }

  long bytes() {
    return bytes;
  }

  void add(long reportedBytes) {
    long believed = volume.wrote(reportedBytes);
    bytes += believed;
    addedSinceScanBegan += believed;
  }

  void remove(long reportedBytes) {
    long believed = Math.min(reportedBytes, bytes);
    bytes -= believed;
    volume.removed(believed);
  }

  /** Removes a deleted file, unless a scan has probably removed it already. */
  void deleted(long fileBytes, long now) {
    boolean mayBeLate = fileBytes < PlacementService.URGENT_FREED_BYTES;
    long alreadyRemoved = mayBeLate ? Math.min(fileBytes, recentlyVanishedBytes(now)) : 0;
    vanishedBytes -= alreadyRemoved;
    remove(fileBytes - alreadyRemoved);
  }

  void beginScan() {
    addedSinceScanBegan = 0;
  }

  /**
   * Takes the scan's figure, and returns what it adds on top because the scan may have missed it.
   */
  long endScan(long foundBytes, long now) {
    long fresh = foundBytes + addedSinceScanBegan;
    if (fresh < bytes) {
      vanishedBytes = recentlyVanishedBytes(now) + bytes - fresh;
      vanishedAt = now;
    }
    bytes = fresh;
    return addedSinceScanBegan;
  }

  private long recentlyVanishedBytes(long now) {
    return now - vanishedAt < LATE_REPORT_NANOS ? vanishedBytes : 0;
  }
}
