package io.spillway.agent.client;

import io.spillway.protocol.Fault;
import io.spillway.protocol.FrameEncoder;
import io.spillway.protocol.PlacementService;
import io.spillway.protocol.Ticket;
import java.util.HashMap;
import java.util.Map;

/** The service as the agent sees it, and the faults that the service has yet to hear of. */
public final class Client {
  public final PlacementService service;
  private final Ticket ticket;
  private final Connection connection;
  private final Map<Fault, Long> unreported = new HashMap<>();

  public Client(Ticket ticket) {
    this.ticket = ticket;
    connection = new Connection(ticket);
    service = new FrameEncoder(connection);
  }

  public BlockClient newBlockClient() {
    return new BlockClient(ticket);
  }

  boolean isUp() {
    return connection.isUp();
  }

  /** Reports a fault now, or once the service is back. */
  synchronized void report(Fault fault) {
    unreported.put(fault, unreported.getOrDefault(fault, 0L) + 1);
    reportWaitingFaults();
  }

  public synchronized void reportWaitingFaults() {
    if (!unreported.isEmpty() && connection.isUp()) {
      for (Map.Entry<Fault, Long> fault : unreported.entrySet()) {
        service.fault(fault.getKey(), fault.getValue());
      }
      unreported.clear();
    }
  }
}
