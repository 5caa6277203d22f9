package io.spillway.placement;

import java.util.ArrayDeque;
import java.util.Deque;

/** How long the node's tasks take to write as much as flash holds. */
final class Turnover {
  private static final int STEPS = 8;

  /** When each of the last steps, an eighth of the ceiling each, was completed. */
  private final Deque<Long> steps = new ArrayDeque<>();

  private long bytesInStep;

  void wrote(long bytes, long ceilingBytes, long now) {
    bytesInStep += bytes;
    // One step a report at most, so that no single claim can make everything cold.
    if (ceilingBytes > 0 && bytesInStep >= ceilingBytes / STEPS) {
      bytesInStep = Math.min(bytesInStep - ceilingBytes / STEPS, ceilingBytes / STEPS);
      steps.add(now);
      if (steps.size() > STEPS + 1) {
        steps.remove();
      }
    }
  }

  /** The time, or {@link Long#MAX_VALUE} while too little has been written to tell. */
  long nanos() {
    if (steps.size() <= STEPS / 2) {
      return Long.MAX_VALUE;
    }
    return (steps.getLast() - steps.getFirst()) / (steps.size() - 1) * STEPS;
  }
}
