package io.spillway.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.nodemanager.launch.LaunchParts;
import io.spillway.protocol.Handshake;
import io.spillway.protocol.Ticket;
import io.spillway.testing.LocalService;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashMap;
import org.apache.log4j.Level;

/** Jazzer's target: all that reads a container's bytes, from its command to the ledger. */
public final class RequestFuzzer {
  private static LocalService service;
  private static Endpoint endpoint;

  private RequestFuzzer() {}

  public static void fuzzerInitialize(String[] home) throws IOException {
    org.apache.log4j.Logger.getRootLogger().setLevel(Level.OFF);
    service = new LocalService(Paths.get(home[0]), Paths.get(home[0]), 2, "100m");
    endpoint = service.endpoint();
  }

  /**
   * The first byte says whether the client shakes hands properly and for what, and how it cuts up
   * the rest.
   */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length == 0) {
      return;
    }
    LaunchParts.addAgentTo(new String(input, UTF_8));
    Ticket ticket = service.startContainer();
    Wire wire = new Wire();
    Connection connection = new Connection(endpoint, wire);
    boolean honest = input[0] >= 0;
    try {
      if (honest) {
        Handshake.Purpose purpose =
            input[0] % 4 == 3 ? Handshake.Purpose.BLOCKS : Handshake.Purpose.PLACEMENT;
        byte[] hello =
            Handshake.hello(purpose, ticket.containerId, new byte[Handshake.NONCE_BYTES]);
        wire.deliver(connection, hello, hello.length);
        byte[] nonce = Arrays.copyOf(wire.answer, Handshake.NONCE_BYTES);
        wire.deliver(
            connection, new Handshake(ticket.secret, ticket.port, hello, nonce).agentProof(), 1);
      }
      wire.deliver(
          connection, Arrays.copyOfRange(input, 1, input.length), 1 + 8 * (input[0] & 0x7f));
    } catch (ProtocolException refused) {
      // The only way in which a client may be turned away.
    }
    assertThat(connection.isAuthenticated()).isEqualTo(honest);
    assertThat(service.ledger.status(0).reservedBytes).isBetween(0L, 100L << 20);
    connection.close();
    service.ledger.containerEnded(ticket.containerId);
    service.ledger.applicationEnded(LocalService.APP);
    service.ledger.endScan(0, new HashMap<>());
    assertThat(service.ledger.status()).allMatch(volume -> volume.reservedBytes == 0);
  }

  private static final class Wire implements ByteChannel {
    private final ByteBuffer answers = ByteBuffer.allocate(1024);
    private ByteBuffer pending = ByteBuffer.allocate(0);
    private int pieceBytes;
    byte[] answer = new byte[0];

    void deliver(Connection connection, byte[] bytes, int piece) throws IOException {
      pending = ByteBuffer.wrap(bytes);
      pieceBytes = piece;
      while (pending.hasRemaining()) {
        connection.serve(answers);
      }
    }

    @Override
    public int read(ByteBuffer target) {
      byte[] piece =
          new byte[Math.min(pieceBytes, Math.min(pending.remaining(), target.remaining()))];
      pending.get(piece);
      target.put(piece);
      return piece.length;
    }

    @Override
    public int write(ByteBuffer source) {
      answer = new byte[source.remaining()];
      source.get(answer);
      return answer.length;
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }
}
