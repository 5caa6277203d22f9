package io.spillway.window;

import io.spillway.fetch.Block;
import org.jspecify.annotations.Nullable;

/** The range of an output that a fetch makes it worth reading, as far as there is room for it. */
final class NextRead {
  /** A smaller read would save no more than the kernel's own read-ahead. */
  static final long MIN_BYTES = 128 << 10;

  /** A read also takes the rest of its gap if that is under a quarter of its size. */
  private static final int REMAINDER_DIVISOR = 4;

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
   * @param sizeBytes the output's share of the room for windows
   */
  static @Nullable NextRead after(Block block, Output output, long sizeBytes) {
    long gap = output.nextGap(block.offset);
    long riskable = output.riskableBytes();
    boolean repeated = output.progress.past.skip(block.offset) > block.offset;
    if (repeated || gap == output.version.sizeBytes || gap - block.end() > sizeBytes / 2) {
      return null;
    }

    // Reducers that run together come in any order, so those just before this one are still due.
    long gapStart = output.startOfGapAt(gap);
    long start = block.end() - gapStart <= Math.min(sizeBytes, riskable) ? gapStart : gap;
    long left = output.endOfGapAt(gap) - start;
    long needed = Math.min(left, Math.max(0, block.end() - start));

    long most = Math.min(sizeBytes + sizeBytes / REMAINDER_DIVISOR, HddReader.MAX_READ_BYTES);
    long full = left <= most ? left : sizeBytes;
    long wanted = Math.min(Math.min(left, Math.max(full, needed)), riskable);
    long useful = Math.min(left, Math.max(MIN_BYTES, 2 * output.progress.meanBlockBytes()));

    // While readers still have windows, it is better to wait for a full read than to seek for less.
    long least = Math.max(useful, gap > block.end() ? full : needed);
    return wanted < least ? null : new NextRead(start, least, wanted, needed > 0);
  }
}
