package io.spillway.nodemanager.support;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.spillway.metrics.Metrics;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Runs Spillway's periodic work. A timer hands each round to a pool that grows only while rounds
 * overlap, so a hung disk holds up its own tasks and no others, and an idle node has few threads.
 */
public final class Background implements AutoCloseable {
  /** A sparing task takes 2% of one thread's time. */
  private static final int SPARING_REST_PER_WORK = 50;

  private static final long LONGEST_REST_MILLIS = 120_000;

  /** A round that has not ended by now is taken to be waiting for a hung disk. */
  private static final long PATIENCE_SECONDS = 2;

  private static final long SPARE_THREAD_SECONDS = 10;

  /** While the node is idle, tasks run this many times less often, up to a limit. */
  private static final int IDLE_SLOWDOWN = 10;

  /** Under the three seconds after which a disk that has not been probed counts as silent. */
  private static final long LONGEST_IDLE_MILLIS = 2000;

  private final Metrics metrics;
  private final BooleanSupplier idle;

  /** The next rounds that have been put off because the node is idle. */
  private final Set<Runnable> putOff = ConcurrentHashMap.newKeySet();

  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(threadsNamed("spillway-timer"));
  private final ExecutorService workers =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          SPARE_THREAD_SECONDS,
          SECONDS,
          new SynchronousQueue<>(),
          threadsNamed("spillway-worker-%d"));

  /** One round of a task. */
  public interface Round {
    void run() throws Exception;
  }

  public Background(Metrics metrics) {
    this(metrics, () -> false);
  }

  /** Takes a test for whether the node runs no application. Call {@link #wake} when that ends. */
  public Background(Metrics metrics, BooleanSupplier idle) {
    this.metrics = metrics;
    this.idle = idle;
  }

  /** Runs at once every round that was put off. */
  public void wake() {
    putOff.forEach(this::runIfPutOff);
  }

  /** Repeats a task, which is named by what it does. It waits for the first round, briefly. */
  public void every(long millis, String task, Round round) {
    await(repeat(() -> millis, 0, task, round));
  }

  /** As {@link #every}, without waiting. */
  public void soonAndEvery(long millis, String task, Round round) {
    Future<?> unused = repeat(() -> millis, 0, task, round);
  }

  /** As {@link #every}, but rests longer if that keeps the task under 2% of a thread's time. */
  public void sparingly(LongSupplier millis, String task, Round round) {
    await(repeat(millis, SPARING_REST_PER_WORK, task, round));
  }

  /** As {@link #sparingly}, without waiting. */
  public void soonAndSparingly(long millis, String task, Round round) {
    Future<?> unused = repeat(() -> millis, SPARING_REST_PER_WORK, task, round);
  }

  /** Runs one round, and waits for it unless its disk hangs. */
  public void briefly(String task, Round round) {
    await(workers.submit(() -> once(task, round)));
  }

  /** Runs one round here. An error that escaped a thread would make the NodeManager exit. */
  public void once(String task, Round round) {
    try {
      round.run();
    } catch (Throwable e) {
      if (!workers.isShutdown()) {
        metrics.failed(task, e);
      }
    }
  }

  @Override
  public void close() {
    workers.shutdownNow();
    timer.shutdownNow();
  }

  /** Returns the first round. */
  private Future<?> repeat(LongSupplier millis, int restPerWork, String task, Round round) {
    Runnable nextRound =
        new Runnable() {
          @Override
          public void run() {
            long start = System.nanoTime();
            once(task, round);
            long rest = NANOSECONDS.toMillis((System.nanoTime() - start) * restPerWork);
            later(Math.max(millis.getAsLong(), Math.min(rest, LONGEST_REST_MILLIS)), this);
          }
        };
    return workers.submit(() -> {
      once(task, round);
      // At random, so that the tasks of a dozen disks do not each need a thread at once.
      later(ThreadLocalRandom.current().nextLong(millis.getAsLong()), nextRound);
    });
  }

  private void later(long millis, Runnable round) {
    try {
      Runnable start = () -> workers.execute(round);
      long wait = millis;
      if (millis < LONGEST_IDLE_MILLIS && idle.getAsBoolean()) {
        putOff.add(round);
        start = () -> runIfPutOff(round);
        long longest = Math.min(millis * IDLE_SLOWDOWN, LONGEST_IDLE_MILLIS);
        // The tasks that share the limit would otherwise fall into step.
        wait = longest - ThreadLocalRandom.current().nextLong(longest / 4 + 1);
      }
      Future<?> unused = timer.schedule(start, wait, MILLISECONDS);
    } catch (RejectedExecutionException e) {
      // Spillway has been stopped.
    }
  }

  private void runIfPutOff(Runnable round) {
    if (putOff.remove(round)) {
      workers.execute(round);
    }
  }

  private static void await(Future<?> round) {
    try {
      Uninterruptibles.getUninterruptibly(round, PATIENCE_SECONDS, SECONDS);
    } catch (TimeoutException | ExecutionException e) {
      // It goes on by itself, and reports its own failures.
    }
  }

  private static ThreadFactory threadsNamed(String format) {
    return new ThreadFactoryBuilder().setDaemon(true).setNameFormat(format).build();
  }
}
