package io.spillway.agent.process;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Holds the JVM's descendants still, so that their dirs can be changed under them. */
public final class Pause implements Closeable {
  /** The shell lets them go when its input closes, and so also if this JVM is killed. */
  private static final String SCRIPT =
      "trap '' HUP INT TERM PIPE; kill -STOP \"$@\"; echo $$; read -r _; kill -CONT \"$@\"";

  /** A process stops only when its current write has returned. */
  private static final long PATIENCE_NANOS = SECONDS.toNanos(2);

  /** The states of a process that runs no code: stopped, traced and ended. */
  private static final String STILL = "TtZX";

  private static final Pause NONE = new Pause(null);

  private final @Nullable Process shell;

  private Pause(@Nullable Process shell) {
    this.shell = shell;
  }

  /** Returns null if they did not all stop in time, or if another was started meanwhile. */
  public static @Nullable Pause ofDescendants() throws IOException {
    Set<String> processes = ProcessTree.descendants();
    if (processes.isEmpty()) {
      return NONE;
    }
    List<String> command = new ArrayList<>(Arrays.asList("/bin/sh", "-c", SCRIPT, "spillway"));
    command.addAll(processes);
    Process shell = new ProcessBuilder(command).redirectError(new File("/dev/null")).start();
    Pause pause = new Pause(shell);
    boolean held = false;
    try {
      String shellId =
          new BufferedReader(new InputStreamReader(shell.getInputStream(), US_ASCII)).readLine();
      if (shellId != null && awaitStill(processes)) {
        processes.add(shellId);
        held = processes.containsAll(ProcessTree.descendants());
      }
      return held ? pause : null;
    } finally {
      if (!held) {
        pause.close();
      }
    }
  }

  @Override
  public void close() throws IOException {
    if (shell != null) {
      shell.getOutputStream().close();
      // Otherwise its signal could end the next pause.
      for (long start = System.nanoTime(); shell.isAlive() && !isLongAgo(start); ) {
        LockSupport.parkNanos(MILLISECONDS.toNanos(1));
      }
    }
  }

  private static boolean awaitStill(Set<String> processes) {
    long start = System.nanoTime();
    for (String process : processes) {
      while (!isStill(process)) {
        if (isLongAgo(start)) {
          return false;
        }
        LockSupport.parkNanos(MILLISECONDS.toNanos(1));
      }
    }
    return true;
  }

  private static boolean isStill(String process) {
    String[] stat = ProcessTree.statOf(process);
    return stat.length == 0 || STILL.contains(stat[0]);
  }

  private static boolean isLongAgo(long time) {
    return System.nanoTime() - time > PATIENCE_NANOS;
  }
}
