package io.spillway.placement;

import io.spillway.protocol.Kind;

/** How much space a file is promised at a time. */
final class Promises {
  private static final long KIB = 1024;
  private static final long MIB = 1024 * KIB;

  /** Holds the index of 2,700 partitions in MapReduce, or 8,000 in Spark. */
  private static final long UNKNOWN_INDEX_BYTES = 64 * KIB;

  /** Hints leave out framing and checksums, and Hadoop's checksums add 4 bytes to each 512. */
  private static final int FRAMING_DIVISOR = 128;

  /** A file takes whole blocks of its filesystem. */
  private static final long BLOCK_BYTES = 4 * KIB;

  /** A step is a 256th of the ceiling, so that a node's writers together tie up little of it. */
  private static final int STEP_DIVISOR = 256;

  /** With smaller steps a writer would spend its time asking. */
  private static final long MIN_STEP_BYTES = 256 * KIB;

  /** Larger steps would save no noticeable time, and would tie up more room. */
  private static final long MAX_STEP_BYTES = 64 * MIB;

  /** A large file is promised a quarter of its size again, so that it asks ever more rarely. */
  private static final int GROWTH_DIVISOR = 4;

  /** One extension takes at most a quarter of the room, so that other files can finish too. */
  private static final int ROOM_DIVISOR = 4;

  /** On a hard disk a promise only steers the next files elsewhere, so a token size will do. */
  private static final long UNKNOWN_ON_HDD_BYTES = MIB;

  private Promises() {}

  static long firstOnFlash(Request request, Volume volume) {
    if (request.kind.isEstimated()) {
      return 0;
    }
    if (request.expectedBytes == 0) {
      return request.kind == Kind.INDEX ? UNKNOWN_INDEX_BYTES : step(volume);
    }
    return request.expectedBytes + request.expectedBytes / FRAMING_DIVISOR + BLOCK_BYTES;
  }

  static long nextOnFlash(Volume volume, long writtenBytes, long neededBytes, long roomBytes) {
    long wanted = Math.max(step(volume), writtenBytes / GROWTH_DIVISOR);
    return Math.max(neededBytes, Math.min(wanted, roomBytes / ROOM_DIVISOR));
  }

  static long onHdd(Request request) {
    if (request.kind.isEstimated()) {
      return 0;
    }
    return request.expectedBytes > 0 ? request.expectedBytes : UNKNOWN_ON_HDD_BYTES;
  }

  private static long step(Volume volume) {
    return Math.max(MIN_STEP_BYTES, Math.min(volume.ceilingBytes() / STEP_DIVISOR, MAX_STEP_BYTES));
  }
}
