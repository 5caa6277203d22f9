package io.spillway.agent;

import io.spillway.protocol.Ticket;
import java.io.File;
import java.lang.instrument.Instrumentation;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The entry point in a container's JVM. */
public final class Premain {
  /** The argument with which the launcher only tries whether this JVM can start with an agent. */
  private static final String TRIAL = "trial";

  /** The exit code by which the launcher knows that it can. */
  private static final int TRIAL_PASSED = 86;

  private static boolean started;

  private Premain() {}

  /** Never throws or prints: either would be the task's failure or the task's output. */
  public static void premain(@Nullable String argument, Instrumentation instrumentation) {
    if (TRIAL.equals(argument)) {
      Runtime.getRuntime().halt(TRIAL_PASSED);
    }
    try {
      Map<String, String> environment = System.getenv();
      String tokens = environment.get("HADOOP_TOKEN_FILE_LOCATION");
      byte[] ticket = tokens == null ? null : TokenFile.secretKey(new File(tokens), Ticket.ALIAS);
      if (ticket != null && !started) {
        started = true;
        ContainerAgent agent = new ContainerAgent(Ticket.fromBytes(ticket), environment);
        agent.start(Engines.all(agent.placer), instrumentation);
      }
    } catch (Throwable e) {
      // The task runs as stock. It shows as an agent that was added and never attached.
    }
  }
}
