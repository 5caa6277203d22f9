package io.spillway.agent.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.protocol.Fault;
import io.spillway.protocol.Kind;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Tells the NodeManager of each fault, and writes its cause in the container's log dir. Nothing
 * goes to the standard streams, which are the task's.
 */
public final class Diagnostics {
  public static final String FILE = "spillway.log";

  /** The variable that, set to true, adds a line for each placement. */
  public static final String DEBUG = "SPILLWAY_DEBUG";

  private static final int MAX_CAUSES = 32;
  private static final int MAX_CAUSE_CHARS = 8 << 10;
  private static final int MAX_DEBUG_LINES = 100_000;

  private final Client client;
  private final @Nullable File file;
  private final Set<String> causes = new HashSet<>();
  private final AtomicInteger debugLinesLeft;

  /** Takes the container's environment. */
  public Diagnostics(Client client, Map<String, String> environment) {
    this.client = client;
    String logDirs = environment.get("LOG_DIRS");
    file = logDirs == null ? null : new File(logDirs.split(",", -1)[0], FILE);
    debugLinesLeft =
        new AtomicInteger(Boolean.parseBoolean(environment.get(DEBUG)) ? MAX_DEBUG_LINES : 0);
  }

  /** Counts a fault, and writes it down unless the same has gone wrong there before. */
  public void fault(Fault fault, String where, Throwable cause) {
    if (isNew(where + cause.getClass().getName())) {
      StringWriter text = new StringWriter();
      cause.printStackTrace(new PrintWriter(text));
      String trace = text.toString();
      write(
          fault
              + " in "
              + where
              + ": "
              + trace.substring(0, Math.min(trace.length(), MAX_CAUSE_CHARS)));
    }
    client.report(fault);
  }

  /** With {@link #DEBUG}, says what happened to a file. */
  public void debug(String event, Kind kind, File name, File location) {
    if (debugLinesLeft.get() > 0 && debugLinesLeft.getAndDecrement() > 0) {
      write(event + ' ' + kind + ' ' + name + " at " + location);
    }
  }

  private synchronized boolean isNew(String cause) {
    return causes.size() < MAX_CAUSES && causes.add(cause);
  }

  private void write(String entry) {
    if (file == null) {
      return;
    }
    try (FileOutputStream out = new FileOutputStream(file, true)) {
      out.write((Instant.now() + " " + entry + '\n').getBytes(UTF_8));
    } catch (IOException | SecurityException e) {
      // There is nowhere else to say it. The NodeManager still counts the fault.
    }
  }
}
