package io.spillway.nodemanager;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import io.spillway.metrics.Metrics;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

/** Runs background work, each task on a thread of its own, so that a hung disk stalls only one. */
final class Chores implements AutoCloseable {
  private static final int SPARING_REST_PER_WORK = 50;
  private static final long FIRST_ROUND_SECONDS = 2;

  private final Metrics metrics;
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private volatile boolean closed;

  /** One round of a task. */
  interface Round {
    void run() throws Exception;
  }

  Chores(Metrics metrics) {
    this.metrics = metrics;
  }

  /** Repeats a task, which is named by what it does. */
  void every(long millis, String task, Round round) {
    repeat(millis, 0, task, round);
  }

  /** As {@link #every}, but rests longer if that keeps the task under 2% of its thread's time. */
  void sparingly(long millis, String task, Round round) {
    repeat(millis, SPARING_REST_PER_WORK, task, round);
  }

  /** As {@link #every}, and waits for the first round unless its disk hangs. */
  void nowAndEvery(long millis, String task, Round round) {
    await(repeat(millis, 0, task, round));
  }

  void nowAndSparingly(long millis, String task, Round round) {
    await(repeat(millis, SPARING_REST_PER_WORK, task, round));
  }

  /** Runs one round, and waits for it unless its disk hangs. */
  void briefly(String task, Round round) {
    nowAndEvery(Long.MAX_VALUE, task, round);
  }

  /** Runs one round here. An error that escaped a thread would make the NodeManager exit. */
  void once(String task, Round round) {
    try {
      round.run();
    } catch (Throwable e) {
      if (!closed) {
        metrics.failed(task, e);
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    threads.forEach(Thread::interrupt);
  }

  private static void await(CountDownLatch firstRound) {
    boolean unused =
        Uninterruptibles.awaitUninterruptibly(firstRound, FIRST_ROUND_SECONDS, SECONDS);
  }

  private CountDownLatch repeat(long millis, int restPerWork, String task, Round round) {
    CountDownLatch firstRound = new CountDownLatch(1);
    Runnable loop =
        () -> {
          try {
            while (!closed) {
              long start = System.nanoTime();
              once(task, round);
              // The first round also loads the task's classes.
              long workNanos = firstRound.getCount() > 0 ? 0 : System.nanoTime() - start;
              firstRound.countDown();
              long restMillis = Math.min(NANOSECONDS.toMillis(workNanos * restPerWork), 120_000);
              Thread.sleep(Math.max(millis, restMillis));
            }
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        };
    Thread thread = new Thread(loop, "spillway: " + task);
    thread.setDaemon(true);
    threads.add(thread);
    thread.start();
    return firstRound;
  }
}
