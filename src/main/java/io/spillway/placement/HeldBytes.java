package io.spillway.placement;

/**
 * What one application holds on one volume: the last scan's figure, changed by what its agents have
 * reported since. Each change is passed on to the volume's total.
 */
final class HeldBytes {
  private final Volume volume;
  private long bytes;
  private long addedSinceScanBegan;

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

  void beginScan() {
    addedSinceScanBegan = 0;
  }

  /**
   * Takes the scan's figure, and returns what it adds on top because the scan may have missed it.
   */
  long endScan(long foundBytes) {
    bytes = foundBytes + addedSinceScanBegan;
    return addedSinceScanBegan;
  }
}
