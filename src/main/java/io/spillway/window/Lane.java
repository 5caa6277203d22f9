package io.spillway.window;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;

/**
 * A few threads for short waits on one disk. It says when they hang, so that no more joins them.
 */
final class Lane implements Executor {
  private static final long SPARE_THREAD_SECONDS = 10;
  private static final long STUCK_NANOS = SECONDS.toNanos(2);

  private final ThreadPoolExecutor pool;
  private final Consumer<Throwable> failures;

  private final class Task implements Runnable {
    final long queuedAt = System.nanoTime();
    private final Runnable work;

    Task(Runnable work) {
      this.work = work;
    }

    // An error that escaped a thread would make the NodeManager exit.
    @Override
    public void run() {
      try {
        work.run();
      } catch (Throwable e) {
        failures.accept(e);
      }
    }
  }

  /** Makes its threads as they are needed, and ends them when they are not. */
  Lane(String name, int threads, Consumer<Throwable> failures) {
    this.failures = failures;
    pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            SPARE_THREAD_SECONDS,
            SECONDS,
            new LinkedBlockingQueue<>(),
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("spillway-" + name).build(),
            new ThreadPoolExecutor.DiscardPolicy());
    pool.allowCoreThreadTimeOut(true);
  }

  @Override
  public void execute(Runnable work) {
    pool.execute(new Task(work));
  }

  boolean isStuck() {
    Task oldest = (Task) pool.getQueue().peek();
    return oldest != null && System.nanoTime() - oldest.queuedAt > STUCK_NANOS;
  }

  void close() {
    pool.shutdownNow();
  }
}
