package io.spillway.window;

import io.spillway.fetch.Block;
import org.jspecify.annotations.Nullable;

/** A range of an output that is, or is about to be, in a file on flash. The planner guards it. */
final class Window {
  final long start;
  final int length;
  final int volume;

  /** The name of its file, which is set before it is ready. */
  long id;

  /** The read that will fill it, until that has ended. */
  @Nullable Load load;

  boolean dropped;

  /** Whether its next fetch accounts for the seek that its read cost. */
  boolean owesSeek;

  /** The fetches that are waiting for it or reading it. */
  int readers;

  /** How much of its output had been fetched when readers last needed it. */
  long neededAtBytes;

  private int fetchedBytes;

  /**
   * A bit for each 64th of it, set when the last byte of that part is fetched. Without these, two
   * stages that read the same blocks would seem to have read all of it when they were half way.
   */
  private long fetchedMarks;

  Window(long start, int length, int volume) {
    this.start = start;
    this.length = length;
    this.volume = volume;
  }

  long end() {
    return start + length;
  }

  /** How many of the block's bytes lie in it. */
  int overlap(Block block) {
    return (int) Math.max(0, Math.min(end(), block.end()) - Math.max(start, block.offset));
  }

  void fetched(Block block) {
    fetchedBytes = Math.min(length, fetchedBytes + overlap(block));
    fetchedMarks |= marksBefore(block.end()) & ~marksBefore(block.offset);
  }

  int unfetchedBytes() {
    return length - fetchedBytes;
  }

  boolean isUsedUp() {
    return fetchedBytes == length && fetchedMarks == -1L;
  }

  private long marksBefore(long offset) {
    long parts = Math.max(0, offset - start) * Long.SIZE / length;
    return parts >= Long.SIZE ? -1L : (1L << parts) - 1;
  }
}
