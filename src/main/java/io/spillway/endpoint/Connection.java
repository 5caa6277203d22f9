package io.spillway.endpoint;

import io.spillway.metrics.Event;
import io.spillway.metrics.Trace;
import io.spillway.placement.ApplicationStatus;
import io.spillway.placement.Session;
import io.spillway.protocol.BlockRequest;
import io.spillway.protocol.Grant;
import io.spillway.protocol.Handshake;
import io.spillway.protocol.Message;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** One client: its handshake, then its frames. Only the endpoint's thread touches it. */
final class Connection {
  /** What one client is served before every other has had its turn. */
  private static final int FRAMES_PER_TURN = 16;

  private final Endpoint endpoint;
  private final ByteChannel channel;
  private final ByteBuffer in =
      ByteBuffer.allocate(Math.max(FRAMES_PER_TURN * Message.BYTES, BlockRequest.BYTES));
  final long acceptedAt = System.nanoTime();

  private String containerId = "";
  private @Nullable Handshake handshake;
  private Handshake.Purpose purpose = Handshake.Purpose.PLACEMENT;

  // Once the client has proved itself, one of these is set.
  private @Nullable Session session;
  private @Nullable BlockConnection blocks;

  /** Frames since the endpoint last reset the count. */
  int recentFrames;

  Connection(Endpoint endpoint, ByteChannel channel) {
    this.endpoint = endpoint;
    this.channel = channel;
  }

  boolean isAuthenticated() {
    return session != null || blocks != null;
  }

  boolean hasOutlivedContainer() {
    return session != null
        ? session.isClosed()
        : blocks != null && !endpoint.ledger.isLive(containerId);
  }

  boolean hasUnwrittenAnswer() {
    return blocks != null && blocks.hasUnwrittenAnswer();
  }

  boolean hasLeftAnswerUnread() {
    return blocks != null && blocks.hasLeftAnswerUnread();
  }

  /** Serves what has arrived. Returns false once the client has hung up. */
  boolean serve(ByteBuffer out) throws IOException {
    if (channel.read(in) < 0) {
      return false;
    }
    in.flip();
    out.clear();
    while (step(out)) {
      recentFrames++;
    }
    in.compact();
    out.flip();
    if (out.hasRemaining() && channel.write(out) < out.limit()) {
      throw new ProtocolException(containerId + " does not read its answers");
    }
    if (blocks != null) {
      blocks.write();
    }
    return true;
  }

  void close() {
    if (session != null) {
      session.close();
    }
    if (blocks != null) {
      blocks.close();
      blocks = null;
      endpoint.blockConnections.remove(containerId);
    }
  }

  private boolean step(ByteBuffer out) throws ProtocolException {
    if (session != null && in.remaining() >= Message.BYTES) {
      answer(session, Message.readFrom(in, endpoint.volumes), out);
    } else if (blocks != null && in.remaining() >= BlockRequest.BYTES) {
      blocks.ask(BlockRequest.readFrom(in, endpoint.volumes));
    } else if (handshake == null && in.remaining() >= Handshake.HELLO_BYTES) {
      greet(take(Handshake.HELLO_BYTES), out);
    } else if (!isAuthenticated() && handshake != null && in.remaining() >= Handshake.PROOF_BYTES) {
      admit(MessageDigest.isEqual(take(Handshake.PROOF_BYTES), handshake.agentProof()));
    } else {
      return false;
    }
    return true;
  }

  private void greet(byte[] hello, ByteBuffer out) throws ProtocolException {
    purpose = Handshake.purposeOf(hello);
    containerId = Handshake.containerOf(hello);
    byte[] nonce = new byte[Handshake.NONCE_BYTES];
    endpoint.random.nextBytes(nonce);
    byte[] secret = endpoint.identity.secretOf(containerId);
    handshake = new Handshake(secret, endpoint.port(), hello, nonce);
    out.put(nonce).put(handshake.serviceProof());
  }

  // Anyone can send any text as a container's id, so the id stays out of the log until it is
  // proven.
  private void admit(boolean proven) throws ProtocolException {
    if (!proven) {
      throw new ProtocolException("it does not know its container's secret");
    }
    if (purpose == Handshake.Purpose.PLACEMENT) {
      session = endpoint.ledger.openSession(containerId);
    } else {
      admitForBlocks();
    }
    if (!isAuthenticated()) {
      throw new ProtocolException(containerId + " is not live, or has too many connections");
    }
    endpoint.metrics.count(Event.AGENTS_ATTACHED, session == null ? 0 : 1);
  }

  private void admitForBlocks() {
    ApplicationStatus application = endpoint.ledger.applicationOf(containerId);
    if (application != null
        && endpoint.blockConnections.count(containerId) < BlockRequest.MAX_CONNECTIONS) {
      endpoint.blockConnections.add(containerId);
      blocks =
          new BlockConnection(endpoint, channel, application, () -> endpoint.wantsToWrite(channel));
    }
  }

  private void answer(Session live, Message frame, ByteBuffer out) {
    Trace.message(containerId, frame);
    long start = System.nanoTime();
    Grant answer = FrameDecoder.call(live, frame);
    if (answer != null) {
      answer.writeTo(out);
      if (frame.verb != Message.Verb.POLL && frame.verb != Message.Verb.WRITTEN) {
        endpoint.metrics.decided(start);
      }
    }
  }

  private byte[] take(int count) {
    byte[] bytes = new byte[count];
    in.get(bytes);
    return bytes;
  }
}
