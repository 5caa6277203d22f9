package io.spillway.window;

import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * Tells from the first fetches of an application's new outputs that a stage has begun to read them,
 * so that the rest can be read ahead of from their own first fetch on.
 *
 * <p>One reducer's blocks lie at about the same share of every output. A stage starts with its
 * first reducers, so their shares reach from near zero to several times that.
 */
final class StageStart {
  private static final int MIN_SPREAD = 4;

  /** First fetches that are further apart in time belong to different stages. */
  private static final long PAUSE_NANOS = SECONDS.toNanos(30);

  private double least = Double.MAX_VALUE;
  private double most;
  private long lastAt;

  /** Takes where in its output a first fetch starts, from 0 to 1. */
  void firstFetch(double share, long now) {
    boolean sameStage = now - lastAt < PAUSE_NANOS;
    least = sameStage ? Math.min(least, share) : share;
    most = sameStage ? Math.max(most, share) : share;
    lastAt = now;
  }

  boolean isSeen(long now) {
    return now - lastAt < PAUSE_NANOS && most / MIN_SPREAD > least;
  }
}
