package io.spillway.window;

/**
 * Follows the fetches of one output, and says how far it is safe to read ahead of them.
 *
 * <p>Reducers start in the order of their blocks, and those that run together fetch in any order.
 * Such fetches form a run, which covers a range ever more densely. A fetch far from the run, such
 * as a retry's, is a stray and changes nothing. Several strays close together start a new run.
 */
final class ReadOrder {
  /** Fetches this many blocks apart are close together. */
  private static final int NEAR_BLOCKS = 8;

  private static final int STRAYS_TO_RESTART = 3;

  /** A run is read ahead of once this share of its range has been fetched. */
  private static final double DENSE = 0.7;

  /** Until then it takes in fetches up to this many times as far as its bytes would reach. */
  private static final int REACH = 4;

  /** Reducers that run together cover about three times the mean jump between their fetches. */
  private static final int JUMPS_ACROSS_REDUCERS = 4;

  private static final int JUMPS_IN_MEAN = 8;

  /** Reading ahead stops once this share of the fetched bytes has been read in vain. */
  private static final double MAX_WASTE = 0.15;

  /**
   * A first reading has earned nothing yet, and nearly always goes on to the end. So it may risk
   * this many times as much, which is 30 times what it has fetched.
   */
  private static final int FIRST_READING_TRUST = 200;

  private final long sizeBytes;
  private long fetchedBytes;
  private int fetches;
  private long wastedBytes;

  private long runStart;
  private long runEnd;
  private long bytesInRun;

  /** With the strays beyond the run, which may be its own early fetches. */
  private long bytesSinceStart;

  /** Each byte before it has been read, or is left to its reader. */
  private long frontier;

  /** How far earlier runs got. */
  private long readBefore;

  private long lastOffset;
  private long meanJumpBytes;
  private int nearStrays;

  ReadOrder(long sizeBytes) {
    this.sizeBytes = sizeBytes;
  }

  /** Records a fetch, and returns whether it belongs to the run. */
  boolean fetched(long offset, long length) {
    if (isReadThrough()) {
      restartAt(0);
    }
    fetchedBytes += length;
    fetches = Math.max(fetches, fetches + 1);
    long near = NEAR_BLOCKS * meanBlockBytes();
    long jump = Math.abs(offset - lastOffset);
    lastOffset = offset;
    boolean behind = offset + near < runStart + bytesInRun / REACH;
    boolean beyond = offset - near > reach();
    if (behind || beyond) {
      nearStrays = nearStrays > 0 && jump <= near ? nearStrays + 1 : 1;
      if (nearStrays < STRAYS_TO_RESTART) {
        bytesSinceStart += beyond ? length : 0;
        return false;
      }
      restartAt(offset);
    } else if (nearStrays == 0 && bytesInRun > 0) {
      meanJumpBytes += (jump - meanJumpBytes) / JUMPS_IN_MEAN;
    }
    nearStrays = 0;
    bytesInRun += length;
    bytesSinceStart += length;
    runEnd = Math.max(runEnd, offset + length);
    return true;
  }

  /** Whether the run shows that what follows it will be fetched. One block shows nothing. */
  boolean isOrdered() {
    long range = runEnd - runStart;
    return bytesInRun >= DENSE * Math.max(range, bytesSinceStart)
        && Math.min(range, bytesInRun) > meanBlockBytes();
  }

  boolean isReadThrough() {
    return runEnd == sizeBytes && bytesSinceStart >= sizeBytes - runStart;
  }

  /** The most that may have been read ahead and not yet fetched. */
  long riskableBytes() {
    long earned = (long) (MAX_WASTE * fetchedBytes) - wastedBytes;
    return frontier < readBefore ? earned : earned * FIRST_READING_TRUST;
  }

  void wasted(long bytes) {
    wastedBytes += bytes;
  }

  void advanceTo(long offset) {
    frontier = Math.max(frontier, offset);
  }

  long frontier() {
    return frontier;
  }

  long runEnd() {
    return runEnd;
  }

  long fetchedBytes() {
    return fetchedBytes;
  }

  long meanBlockBytes() {
    return fetchedBytes / Math.max(1, fetches);
  }

  /** The range that the reducers which run together cover. */
  long spreadBytes() {
    return JUMPS_ACROSS_REDUCERS * meanJumpBytes;
  }

  private long reach() {
    return isOrdered() ? runEnd + spreadBytes() : runStart + REACH * bytesSinceStart;
  }

  private void restartAt(long offset) {
    readBefore = Math.max(readBefore, frontier);
    runStart = offset;
    runEnd = offset;
    frontier = offset;
    bytesInRun = 0;
    bytesSinceStart = 0;
  }
}
