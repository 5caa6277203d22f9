package io.spillway.testing;

import io.spillway.protocol.BlockRequest;
import io.spillway.protocol.Grant;
import io.spillway.protocol.Handshake;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import io.spillway.protocol.Ticket;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;

/** Speaks the protocol as an agent would, or as it never would. */
public final class RawClient implements AutoCloseable {
  public final Socket socket;
  private final DataInputStream in;

  public RawClient(int port) throws IOException {
    socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(60_000);
    in = new DataInputStream(socket.getInputStream());
  }

  public static RawClient of(Ticket ticket) throws IOException {
    return new RawClient(ticket.port).shakeHands(ticket.containerId, ticket.secret);
  }

  public RawClient shakeHands(String containerId, byte[] secret) throws IOException {
    return shakeHands(Handshake.Purpose.PLACEMENT, containerId, secret);
  }

  public RawClient shakeHands(Handshake.Purpose purpose, String containerId, byte[] secret)
      throws IOException {
    byte[] hello = Handshake.hello(purpose, containerId, new byte[Handshake.NONCE_BYTES]);
    send(hello);
    byte[] nonce = new byte[Handshake.NONCE_BYTES];
    in.readFully(nonce);
    in.readFully(new byte[Handshake.PROOF_BYTES]);
    send(new Handshake(secret, socket.getPort(), hello, nonce).agentProof());
    return this;
  }

  public static byte[] frame(Message.Verb verb, int volume, int lease, long amount) {
    ByteBuffer frame = ByteBuffer.allocate(Message.BYTES);
    new Message(verb, Kind.SPILL, volume, lease, 0, amount, -1L).writeTo(frame);
    return frame.array();
  }

  public Grant place(int lease, long bytes) throws IOException {
    send(frame(Message.Verb.PLACE, Message.NO_VOLUME, lease, bytes));
    return answer();
  }

  public void send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  public Grant answer() throws IOException {
    byte[] answer = new byte[Grant.BYTES];
    in.readFully(answer);
    return Grant.readFrom(ByteBuffer.wrap(answer));
  }

  /** Returns no bytes if the service says to read the original. */
  public byte[] fetch(BlockRequest request) throws IOException {
    send(request.toBytes());
    byte[] block = new byte[in.readInt()];
    in.readFully(block);
    return block;
  }

  /** Waits for the next byte, and says whether the service hung up instead. */
  public boolean isHungUpOn() throws IOException {
    try {
      return in.read() < 0;
    } catch (SocketException reset) {
      return true;
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
