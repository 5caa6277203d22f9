package io.spillway.nodemanager;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.spillway.metrics.Metrics;
import java.util.ArrayList;
import java.util.List;

/** Runs background work, each task on a thread of its own, so that a hung disk stalls only one. */
final class Chores implements AutoCloseable {
  private final Metrics metrics;
  private final List<Thread> threads = new ArrayList<>();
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
    repeat(millis, 50, task, round);
  }

  /** Runs one round now. An error that escaped a thread would make the NodeManager exit. */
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

  private void repeat(long millis, int restPerWork, String task, Round round) {
    Runnable loop =
        () -> {
          try {
            for (long workNanos = 0; !closed; ) {
              long restMillis = Math.min(NANOSECONDS.toMillis(workNanos * restPerWork), 120_000);
              Thread.sleep(Math.max(millis, restMillis));
              long start = System.nanoTime();
              once(task, round);
              workNanos = System.nanoTime() - start;
            }
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        };
    Thread thread = new Thread(loop, "spillway: " + task);
    thread.setDaemon(true);
    threads.add(thread);
    thread.start();
  }
}
