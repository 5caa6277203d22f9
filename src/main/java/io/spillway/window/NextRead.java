package io.spillway.window;

import static com.google.common.math.LongMath.divide;
import static java.math.RoundingMode.CEILING;

import io.spillway.fetch.Block;
import org.jspecify.annotations.Nullable;

/** The range of an output that a fetch makes it worth reading, as far as there is room for it. */
final class NextRead {
  /** A smaller read would save no more than the kernel's own read-ahead. */
  static final long MIN_BYTES = 128 << 10;

  /**
   * While room is short, a read is kept in this many windows, so that it is freed as it is served.
   * The next read starts when the readers reach the last of them.
   */
  static final int PARTS = 8;

  /** So on average a read holds 70% of its size, and can be this much larger than its share. */
  private static final double SHARES_IN_READ = 1.4;

  /**
   * With room to spare, reads run this far ahead, so that the disk works while reducers compute.
   */
  private static final long MAX_LEAD_BYTES = 4L * HddReader.MAX_READ_BYTES;

  final long start;
  final long leastBytes;
  final long wantedBytes;

  /** Whether the fetch would wait for it. */
  final boolean urgent;

  private NextRead(long start, long leastBytes, long wantedBytes, boolean urgent) {
    this.start = start;
    this.leastBytes = leastBytes;
    this.wantedBytes = wantedBytes;
    this.urgent = urgent;
  }

  /**
   * Reads the gap that the block lies in, or the one that its readers will soon reach.
   *
   * @param shareBytes the output's share of the room for windows
   */
  static @Nullable NextRead after(Block block, Output output, long shareBytes) {
    long size = sizeFor(output, shareBytes);
    long lead = Math.max(size / PARTS, Math.min(shareBytes - size, MAX_LEAD_BYTES));
    long gap = output.nextGap(block.offset);
    boolean repeated = output.progress.past.skip(block.offset) > block.offset;
    if (repeated || gap == output.version.sizeBytes || gap - block.end() > lead) {
      return null;
    }

    // Reducers that run together come in any order, so those just before this one are still due.
    long riskable = output.riskableBytes();
    long gapStart = output.startOfGapAt(gap);
    long start = block.end() - gapStart <= Math.min(size, riskable) ? gapStart : gap;
    long left = output.endOfGapAt(gap) - start;
    long needed = Math.min(left, Math.max(0, block.end() - start));

    // Equal reads, so that the last is not a remainder which is hardly worth its seek.
    long reads = divide(left, size, CEILING);
    long full = output.hasBeenReadAhead ? divide(left, reads, CEILING) : Math.min(left, size);
    long wanted = Math.min(Math.max(full, needed), riskable);

    // While readers still have windows, it is better to wait for a full read than to seek for less.
    long useful = Math.min(full, usefulBytes(output));
    long least = gap > block.end() ? full : Math.max(useful, needed);
    return wanted < least ? null : new NextRead(start, least, wanted, needed > 0);
  }

  /** First reads differ in size, or all outputs would need their next room at the same moment. */
  private static long sizeFor(Output output, long shareBytes) {
    int parts = output.hasBeenReadAhead ? PARTS : 1 + output.serial % PARTS;
    long size = (long) (SHARES_IN_READ * shareBytes) / PARTS * parts;
    return Math.min(Math.max(size, usefulBytes(output)), HddReader.MAX_READ_BYTES);
  }

  private static long usefulBytes(Output output) {
    return Math.max(MIN_BYTES, 2 * output.progress.meanBlockBytes());
  }
}
