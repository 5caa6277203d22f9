package io.spillway.placement;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.math.LongMath;
import java.util.HashSet;
import java.util.Set;

/** One application's moves of output off flash: who makes them, and when the next may start. */
final class Moves {
  /** An agent deletes the original of a moved file in its next round, a second later. */
  private static final long MOVE_SHOWS_NANOS = MILLISECONDS.toNanos(1500);

  /** Each copies one file at a time, to one disk, and each lists all of the output first. */
  static final int MAX_MOVERS = 4;

  /** The agents that poll, each of which can move output. */
  private int agents;

  /** The agents that move the application's MapReduce and Tez output. */
  private final Set<Session> movers = new HashSet<>();

  /** Until when the moves so far have used up the application's part of the hard disks' time. */
  private long paidUntil;

  private long justMovedBytes;
  private long movedAt;
  private long totalBytes;

  Moves(long now) {
    paidUntil = now - MOVE_SHOWS_NANOS;
  }

  void agentCame() {
    agents++;
  }

  void agentLeft(Session leaving) {
    agents--;
    movers.remove(leaving);
  }

  boolean hasAgent() {
    return agents > 0;
  }

  /** Makes this agent a mover if there are too few, and returns whether it is one. */
  boolean elect(Session candidate) {
    return movers.contains(candidate) || (movers.size() < MAX_MOVERS && movers.add(candidate));
  }

  /** An agent that is refused asks again in its next round, so it may run that far ahead. */
  boolean mayStart(long now) {
    return paidUntil - now < FairShares.DIVIDE_EVERY_NANOS;
  }

  void start(long nanos, long now) {
    paidUntil = now + Math.min(Math.max(0, paidUntil - now) + nanos, HOURS.toNanos(1));
  }

  boolean isUnderWay(long now) {
    return now - paidUntil < MOVE_SHOWS_NANOS;
  }

  void moved(long bytes, long now) {
    justMovedBytes = justMovedBytes(now) + bytes;
    movedAt = now;
    totalBytes = LongMath.saturatedAdd(totalBytes, bytes);
  }

  long totalBytes() {
    return totalBytes;
  }

  /** What has been moved off flash, and may not show as free room yet. */
  long justMovedBytes(long now) {
    return now - movedAt < MOVE_SHOWS_NANOS ? justMovedBytes : 0;
  }
}
