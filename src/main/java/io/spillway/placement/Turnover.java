package io.spillway.placement;

import java.util.ArrayDeque;
import java.util.Deque;

/** How long the node's tasks take to write as much as flash holds. */
final class Turnover {
  /** The time is measured in eighths of the ceiling, so that it follows a change of pace. */
  private static final int STEPS = 8;

  /** Fewer steps than this could all come from one burst. */
  private static final int MIN_STEPS = STEPS / 2 + 1;

  /** When each of the last steps, an eighth of the ceiling each, was completed. */
  private final Deque<Long> steps = new ArrayDeque<>();

  private long bytesInStep;

  void wrote(long bytes, long ceilingBytes, long now) {
    bytesInStep += bytes;
    // A report completes at most one step, so that one false report cannot make all output cold.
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
    if (steps.size() < MIN_STEPS) {
      return Long.MAX_VALUE;
    }
    return (steps.getLast() - steps.getFirst()) / (steps.size() - 1) * STEPS;
  }
}
