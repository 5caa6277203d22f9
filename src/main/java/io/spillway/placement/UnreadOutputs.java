package io.spillway.placement;

import static java.util.concurrent.TimeUnit.MINUTES;

/**
 * One application's outputs that have overflowed and not yet been read, and the flash that their
 * windows will need.
 */
final class UnreadOutputs {
  /** Outputs that are neither added to nor read for this long may never be read. */
  private static final long FORGET_NANOS = MINUTES.toNanos(15);

  /**
   * Larger segments get windows only from room that is free anyway. Their estimate can be twice too
   * high.
   */
  private static final double MAX_SEGMENT_BYTES = 1 << 20;

  /** A window of more than this share of its output saves few more seeks. */
  private static final double MAX_SHARE_OF_OUTPUT = 0.25;

  private final FileProfile profile;
  private int count;
  private int readCount;
  private long usedAt;

  UnreadOutputs(FileProfile profile) {
    this.profile = profile;
  }

  void add(long now) {
    count = Math.max(count, countAt(now) + 1);
    usedAt = now;
  }

  void remove() {
    count = Math.max(0, count - 1);
    readCount = Math.max(0, readCount - 1);
  }

  void beingRead(int outputs, long now) {
    inUse(now);
    readCount = outputs;
  }

  void inUse(long now) {
    countAt(now);
    usedAt = now;
  }

  /**
   * Larger windows save seeks, and push more output to the hard disks, where it costs a write, a
   * read and seeks of its own. The sum is least at about half the geometric mean of an output's
   * size and the bytes that a disk could move during a seek.
   */
  long windowBytes(long now) {
    double output = profile.outputBytes();
    int unread = countAt(now);
    if (output == 0) {
      // They were written before the NodeManager started.
      return (long) readCount * WindowSpace.MAX_WINDOW_BYTES;
    }
    if (output > MAX_SEGMENT_BYTES * profile.segments()) {
      return 0;
    }
    double best = Math.sqrt(output * FileProfile.SEEK_BYTES) / 2;
    double window =
        Math.min(Math.min(best, MAX_SHARE_OF_OUTPUT * output), WindowSpace.MAX_WINDOW_BYTES);
    // The outputs that are moved to make this room need windows too.
    return (long) (window * Math.max(readCount, unread / (1 - window / output)));
  }

  int countAt(long now) {
    if (now - usedAt > FORGET_NANOS) {
      count = 0;
      readCount = 0;
    }
    return count;
  }
}
