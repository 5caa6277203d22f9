package io.spillway.window;

import io.spillway.fetch.Block;

/**
 * How far the reading of one output has got, and how much may be read ahead of its readers.
 *
 * <p>A stage fetches each block of an output once, in any order. So a window that holds only bytes
 * which have not been fetched yet is not read in vain, if a whole stage is at work. The risk is to
 * take a few retries, or a look at one partition, for such a stage.
 */
final class Progress {
  /** Reading ahead stops once this share of the fetched bytes has been read in vain. */
  private static final double MAX_WASTE = 0.15;

  /**
   * A first reading has earned nothing yet, and nearly always goes on to the end. So each block
   * that it finds in a window lets this many more be read ahead.
   */
  private static final int FIRST_READING_BLOCKS = 64;

  /** It starts as if it had found this many. */
  private static final int HEAD_START = 2;

  /** A stage is at work if its fetches have joined up into ranges of this many, on average. */
  private static final int BLOCKS_IN_RANGE = 2;

  /** That counts only if this share of those ranges was fetched, and is not a closed gap. */
  private static final double DENSE = 0.7;

  /** The bytes that this reading will not ask for again: fetched, or in a window that has gone. */
  final Ranges past = new Ranges();

  private final long sizeBytes;
  private long fetchedBytes;
  private long fetches;
  private long hitBytes;
  private long wastedBytes;

  /** What had been fetched when this reading began. */
  private long fetchedBeforeBytes;

  private boolean wholeStage;

  Progress(long sizeBytes) {
    this.sizeBytes = sizeBytes;
  }

  /** Records a fetch, which begins a new reading if the last one is over. */
  void fetched(Block block, boolean foundInWindow) {
    if (isReadThrough()) {
      past.clear();
      fetchedBeforeBytes = fetchedBytes;
      wholeStage = false;
    }
    long earlier = fetchedBytes - fetchedBeforeBytes;
    fetchedBytes += block.length;
    fetches++;
    hitBytes += foundInWindow ? block.length : 0;
    long covered = past.totalBytes();
    wholeStage |=
        covered > (BLOCKS_IN_RANGE - 0.5) * meanBlockBytes() * past.count()
            && earlier >= DENSE * covered;
  }

  /** Takes word from the application's other outputs, which holds for a first reading. */
  void stageHasBegun() {
    wholeStage |= isFirstReading();
  }

  boolean isReadThrough() {
    return past.skip(0) == sizeBytes && fetchedBytes - fetchedBeforeBytes >= sizeBytes;
  }

  /** The most that may have been read ahead and not yet fetched. */
  long riskableBytes() {
    long earned = (long) (MAX_WASTE * fetchedBytes) - wastedBytes;
    if (!wholeStage || earned < 0) {
      return 0;
    }
    return isFirstReading()
        ? FIRST_READING_BLOCKS * (HEAD_START * meanBlockBytes() + hitBytes)
        : earned;
  }

  void wasted(long bytes) {
    wastedBytes += bytes;
  }

  long fetchedBytes() {
    return fetchedBytes;
  }

  boolean isUntouched() {
    return fetches == 0;
  }

  long meanBlockBytes() {
    return fetchedBytes / Math.max(1, fetches);
  }

  private boolean isFirstReading() {
    return fetchedBeforeBytes == 0;
  }
}
