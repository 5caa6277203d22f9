package io.spillway.agent;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.spillway.protocol.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** The agent's one thread. Once a second it watches unhooked files and moves cold output. */
final class Housekeeper implements Runnable {
  private static final long ROUND_MILLIS = 1000;

  /** Using more than this share of a core, a JVM is taken to be running tasks. */
  private static final double BUSY_SHARE = 0.1;

  private static final long NANOS_PER_CPU_TICK = MILLISECONDS.toNanos(10);

  private final Agent agent;

  private Housekeeper(Agent agent) {
    this.agent = agent;
  }

  static void start(Agent agent) {
    Thread thread = new Thread(null, new Housekeeper(agent), "spillway", 256 << 10);
    thread.setDaemon(true);
    thread.setContextClassLoader(null);
    thread.start();
  }

  @Override
  public void run() {
    boolean reported = false;
    while (true) {
      try {
        round();
      } catch (Throwable e) {
        // An uncaught error would end the task's JVM.
        if (!reported && !(e instanceof InterruptedException)) {
          reported = true;
          reportQuietly();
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
    agent.hadoop.watchAllocations();
    agent.mover.moveWhatIsCold(busy);
  }

  private void reportQuietly() {
    try {
      agent.client.report(Fault.HOOK_THREW);
    } catch (Throwable e) {
      // Most likely the JVM is out of memory, which is the task's to report.
    }
  }

  private static long cpuNanos() throws IOException {
    String stat = new String(Files.readAllBytes(Paths.get("/proc/self/stat")), US_ASCII);
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    return (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) * NANOS_PER_CPU_TICK;
  }
}
