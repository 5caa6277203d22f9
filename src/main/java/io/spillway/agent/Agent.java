package io.spillway.agent;

import static java.util.Objects.requireNonNull;

import io.spillway.protocol.Ticket;
import java.io.File;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entry point in a container's JVM. It installs the hooks and holds what they share. */
public final class Agent {
  private static volatile @Nullable Agent running;

  final Client client;
  final HadoopFiles hadoop;
  final SparkFiles spark;
  final Links links;
  final Mover mover;

  Agent(Ticket ticket, String localDirs) {
    AppDirs dirs = new AppDirs(ticket, localDirs);
    client = new Client(ticket);
    links = new Links(dirs, client);
    Leases leases = new Leases(dirs, client);
    hadoop = new HadoopFiles(dirs, leases, links);
    SparkOutputs sparkOutputs = new SparkOutputs(dirs, links);
    spark = new SparkFiles(dirs, leases, links, sparkOutputs);
    mover = new Mover(dirs, client, sparkOutputs, new HadoopOutputs(dirs, hadoop));
  }

  /** Never throws or prints: either would be the task's failure or the task's output. */
  public static void premain(String arguments, Instrumentation instrumentation) {
    try {
      String tokens = System.getenv("HADOOP_TOKEN_FILE_LOCATION");
      String localDirs = System.getenv("LOCAL_DIRS");
      byte[] ticket = tokens == null ? null : TokenFile.secretKey(new File(tokens), Ticket.ALIAS);
      if (ticket == null || localDirs == null || running != null) {
        return;
      }
      Agent agent = new Agent(Ticket.fromBytes(ticket), localDirs);
      running = agent;
      List<Engine> engines = new ArrayList<>(HadoopEngine.engines());
      engines.add(SparkEngine.engine());
      instrumentation.addTransformer(new Transformer(engines, agent.client));
      Housekeeper.start(agent);
    } catch (Throwable e) {
      // The task runs as stock. It shows as an agent that was added and never attached.
    }
  }

  /** Hooks exist only once an agent is running. */
  static Agent get() {
    return requireNonNull(running);
  }
}
