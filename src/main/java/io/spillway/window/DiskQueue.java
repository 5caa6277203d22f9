package io.spillway.window;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Iterators;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * Lets one read at a time at a hard disk, so that large reads do not interleave. Reads that a
 * reducer waits for go first, and applications get equal shares of the disk's time.
 */
final class DiskQueue {
  /** A read that takes longer is taken to hang. A container can cause that with a named pipe. */
  private static final long STUCK_NANOS = SECONDS.toNanos(5);

  /** Other users' reads go on beside a stuck one, until it is clear that the disk itself hangs. */
  static final int MAX_THREADS = 4;

  /** This many reads ahead are several seconds of work for a disk. */
  private static final int MAX_AHEAD = 256;

  private static final int MAX_URGENT = 2048;

  interface Job {
    void run();

    /** Called in place of {@link #run}. */
    void cancel();
  }

  /** One application's jobs, while it has any. */
  private static final class Share {
    final String appId;
    final String user;
    final Set<Job> urgent = new LinkedHashSet<>();
    final Set<Job> ahead = new LinkedHashSet<>();
    long usedNanos;

    Share(Original original, long usedNanos) {
      appId = original.appId;
      user = original.user;
      this.usedNanos = usedNanos;
    }

    boolean isEmpty() {
      return urgent.isEmpty() && ahead.isEmpty();
    }
  }

  private static final Comparator<Share> TURNS =
      Comparator.<Share, Boolean>comparing(share -> share.urgent.isEmpty())
          .thenComparingLong(share -> share.usedNanos);

  private final Executor threads;

  @GuardedBy("this")
  private final Map<String, Share> shares = new HashMap<>();

  /** When each running job started, by its user. */
  @GuardedBy("this")
  private final Map<String, Long> running = new HashMap<>();

  /** Where an application that had no jobs starts, so that it has neither credit nor debt. */
  @GuardedBy("this")
  private long usedByLastNanos;

  DiskQueue(Executor threads) {
    this.threads = threads;
  }

  /** Whether a job of this output's would be run in good time. */
  synchronized boolean accepts(Original original, boolean urgent) {
    Share share = shares.get(original.appId);
    boolean full =
        share != null
            && (urgent ? share.urgent.size() >= MAX_URGENT : share.ahead.size() >= MAX_AHEAD);
    return !full && !isStuckFor(original.user);
  }

  synchronized boolean isStuckFor(String user) {
    Long since = running.get(user);
    return since == null ? running.size() == MAX_THREADS : isLongAgo(since);
  }

  /** Adds a job that nobody waits for yet. */
  synchronized void add(Original original, Job job) {
    Share share = shares.get(original.appId);
    if (share == null) {
      share = new Share(original, usedByLastNanos);
      shares.put(original.appId, share);
    }
    share.ahead.add(job);
    startNext();
  }

  /** Says that a reducer waits for a job, which may have started already. */
  synchronized void hurry(Original original, Job job) {
    Share share = shares.get(original.appId);
    if (share != null && share.ahead.remove(job)) {
      share.urgent.add(job);
    }
  }

  /** Cancels the jobs that wait behind a stuck one, and starts those that need not. */
  void getPastStuckJobs() {
    List<Job> cancelled = new ArrayList<>();
    synchronized (this) {
      for (Iterator<Share> all = shares.values().iterator(); all.hasNext(); ) {
        Share share = all.next();
        if (isStuckFor(share.user)) {
          cancelled.addAll(share.urgent);
          cancelled.addAll(share.ahead);
          all.remove();
        }
      }
      startNext();
    }
    cancelled.forEach(Job::cancel);
  }

  @GuardedBy("this")
  private void startNext() {
    if (running.size() == MAX_THREADS
        || !running.values().stream().allMatch(DiskQueue::isLongAgo)) {
      return;
    }
    Share next = null;
    for (Share share : shares.values()) {
      if (!share.isEmpty()
          && !running.containsKey(share.user)
          && (next == null || TURNS.compare(share, next) < 0)) {
        next = share;
      }
    }
    if (next != null) {
      Share chosen = next;
      Job job =
          Iterators.consumingIterator((next.urgent.isEmpty() ? next.ahead : next.urgent).iterator())
              .next();
      usedByLastNanos = next.usedNanos;
      running.put(next.user, System.nanoTime());
      threads.execute(() -> run(chosen, job));
    }
  }

  private void run(Share share, Job job) {
    try {
      job.run();
    } finally {
      synchronized (this) {
        share.usedNanos += System.nanoTime() - requireNonNull(running.remove(share.user));
        if (share.isEmpty()) {
          shares.remove(share.appId, share);
        }
        startNext();
      }
    }
  }

  private static boolean isLongAgo(long time) {
    return System.nanoTime() - time > STUCK_NANOS;
  }
}
