package io.spillway.agent;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.client.Client;
import io.spillway.agent.client.Diagnostics;
import io.spillway.agent.client.Summary;
import io.spillway.agent.engine.Engine;
import io.spillway.agent.file.Mover;
import io.spillway.agent.file.Outputs;
import io.spillway.agent.file.Placer;
import io.spillway.agent.weave.Guard;
import io.spillway.agent.weave.HookGroup;
import io.spillway.agent.weave.Transformer;
import io.spillway.protocol.Ticket;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The agent of one JVM, which puts the parts together. */
public final class ContainerAgent {
  public final Placer placer;
  final Summary summary;
  private final Client client;
  private final Diagnostics diagnostics;

  public ContainerAgent(Ticket ticket, Map<String, String> environment) {
    client = new Client(ticket);
    diagnostics = new Diagnostics(client, environment);
    placer = new Placer(new AppDirs(ticket, environment), client, diagnostics);
    summary = new Summary(client, placer.dirs);
    Guard.reportTo(diagnostics);
  }

  public Transformer transformerFor(List<Engine> engines) {
    List<HookGroup> hooks = new ArrayList<>();
    for (Engine engine : engines) {
      hooks.addAll(engine.hooks());
    }
    return new Transformer(hooks, diagnostics);
  }

  public Mover moverFor(List<Engine> engines) {
    List<Outputs> outputs = new ArrayList<>();
    for (Engine engine : engines) {
      outputs.add(engine.outputs());
    }
    return new Mover(placer, outputs);
  }

  void start(List<Engine> engines, Instrumentation instrumentation) {
    instrumentation.addTransformer(transformerFor(engines));
    Housekeeper housekeeper = new Housekeeper(this, engines, client, diagnostics);
    housekeeper.start();
    Runtime.getRuntime().addShutdownHook(housekeeper.lastRound());
  }
}
