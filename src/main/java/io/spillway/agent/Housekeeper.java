package io.spillway.agent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.spillway.agent.client.Client;
import io.spillway.agent.client.Diagnostics;
import io.spillway.agent.engine.Engine;
import io.spillway.agent.file.Mover;
import io.spillway.agent.process.ProcessTree;
import io.spillway.protocol.Fault;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The agent's one thread. Once a second it counts and frees what no hook saw, says whether the JVM
 * is busy, and moves cold output.
 */
final class Housekeeper extends Thread {
  private static final long ROUND_MILLIS = 1000;
  private static final int ROUNDS_IN_SUMMARY = 5;
  private static final long STACK_BYTES = 256 << 10;

  /** Using more than this share of a core, a JVM is taken to be running tasks. */
  private static final double BUSY_SHARE = 0.1;

  private static final long NANOS_PER_CPU_TICK = MILLISECONDS.toNanos(10);

  // Counted from the field after the name in /proc/self/stat.
  private static final int USER_TICKS_FIELD = 11;
  private static final int SYSTEM_TICKS_FIELD = 12;

  private final ContainerAgent agent;
  private final List<Engine> engines;
  private final Client client;
  private final Diagnostics diagnostics;

  /** Made in the first round, which a short-lived JVM never reaches. */
  private volatile @Nullable Mover mover;

  private long rounds;

  Housekeeper(ContainerAgent agent, List<Engine> engines, Client client, Diagnostics diagnostics) {
    super(null, null, "spillway", STACK_BYTES);
    this.agent = agent;
    this.engines = engines;
    this.client = client;
    this.diagnostics = diagnostics;
    setDaemon(true);
    setContextClassLoader(null);
  }

  @Override
  public void run() {
    boolean reported = false;
    while (true) {
      try {
        round();
      } catch (InterruptedException | SecurityException e) {
        // The job may interrupt every thread, or forbid what a round needs. Neither is a fault.
      } catch (Throwable e) {
        // An uncaught error would end the task's JVM.
        if (!reported) {
          reported = true;
          reportQuietly(e);
        }
      }
    }
  }

  private void round() throws IOException, InterruptedException {
    // Sleeps come first and between, so that neither an error nor our own copying looks like work.
    Thread.sleep(ROUND_MILLIS / 2);
    long start = System.nanoTime();
    long cpuBefore = cpuNanos();
    Thread.sleep(ROUND_MILLIS / 2);
    boolean busy = cpuNanos() - cpuBefore > BUSY_SHARE * (System.nanoTime() - start);
    if (mover == null) {
      mover = agent.moverFor(engines);
    }
    agent.placer.deletes.sweep();
    agent.placer.unseenWrites.count();
    for (Engine engine : engines) {
      engine.tend();
    }
    mover.moveWhatIsCold(busy);
    client.reportWaitingFaults();
    if (++rounds % ROUNDS_IN_SUMMARY == 0) {
      agent.summary.update();
    }
  }

  private void reportQuietly(Throwable cause) {
    try {
      diagnostics.fault(Fault.HOOK_THREW, "the agent's thread", cause);
    } catch (Throwable e) {
      // Most likely the JVM is out of memory, which is the task's to report.
    }
  }

  /**
   * A thread for the JVM's end, which tidies up after moves and counts the writes of its last
   * second.
   */
  Thread lastRound() {
    return new Thread("spillway-exit") {
      @Override
      public void run() {
        try {
          Mover moving = mover;
          if (moving != null) {
            moving.finish();
          }
          agent.placer.unseenWrites.countAll();
          agent.summary.update();
        } catch (Throwable e) {
          reportQuietly(e);
        }
      }
    };
  }

  private static long cpuNanos() {
    String[] fields = ProcessTree.statOf(ProcessTree.SELF);
    long ticks =
        Long.parseLong(fields[USER_TICKS_FIELD]) + Long.parseLong(fields[SYSTEM_TICKS_FIELD]);
    return ticks * NANOS_PER_CPU_TICK;
  }
}
