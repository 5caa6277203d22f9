package io.spillway.agent;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.protocol.Fault;
import io.spillway.protocol.Grant;
import io.spillway.protocol.Handshake;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import io.spillway.protocol.Ticket;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The agent's connection to the service. It connects when first needed, never throws, and waits a
 * bounded time. It uses a plain socket, which a task's interrupt does not close.
 */
final class Client {
  private static final int TIMEOUT_MILLIS = 2000;
  private static final long RETRY_NANOS = SECONDS.toNanos(1);

  /** A paused NodeManager costs a timeout for every try, so it is tried less often. */
  private static final long RETRY_AFTER_TIMEOUT_NANOS = SECONDS.toNanos(10);

  /** Small deletes wait for the next frame that cannot. */
  private static final long URGENT_FREED_BYTES = 1 << 20;

  private final Ticket ticket;
  private final ByteBuffer outgoing = ByteBuffer.allocate(128 * Message.BYTES);
  private final byte[] answer = new byte[Grant.BYTES];
  private final Map<Fault, Long> unreported = new EnumMap<>(Fault.class);
  private @Nullable Socket socket;
  private long retryAt = System.nanoTime();
  private long waitingFreedBytes;

  Client(Ticket ticket) {
    this.ticket = ticket;
  }

  /** Returns null when the service does not answer. */
  synchronized @Nullable Grant ask(Message message) {
    // The first try may be on a connection to a NodeManager that has since restarted.
    for (int tries = 0; tries < 2; tries++) {
      Socket open = connected();
      if (open == null) {
        break;
      }
      try {
        send(open, message, true);
        new DataInputStream(open.getInputStream()).readFully(answer);
        return Grant.readFrom(ByteBuffer.wrap(answer));
      } catch (IOException e) {
        disconnect(e, 0);
      }
    }
    if (message.verb != Message.Verb.POLL) {
      count(Fault.UNANSWERED);
    }
    return null;
  }

  synchronized void tell(Message message) {
    Socket open = connected();
    if (open == null) {
      return;
    }
    boolean freed = message.verb == Message.Verb.FREED;
    waitingFreedBytes += freed ? message.amount : 0;
    try {
      send(open, message, !freed || waitingFreedBytes >= URGENT_FREED_BYTES);
    } catch (IOException e) {
      disconnect(e, 0);
    }
  }

  /** Reports a fault now, or with the next connection. */
  synchronized void report(Fault fault) {
    if (connected() == null) {
      count(fault);
    } else {
      tell(faultMessage(fault, 1));
    }
  }

  private void count(Fault fault) {
    unreported.put(fault, unreported.getOrDefault(fault, 0L) + 1);
  }

  @SuppressWarnings("EnumOrdinal")
  private static Message faultMessage(Fault fault, long times) {
    return new Message(
        Message.Verb.FAULT, Kind.OTHER, Message.NO_VOLUME, fault.ordinal(), 0, times, 0);
  }

  private void send(Socket open, Message message, boolean now) throws IOException {
    message.writeTo(outgoing);
    if (now || !outgoing.hasRemaining()) {
      open.getOutputStream().write(outgoing.array(), 0, outgoing.position());
      outgoing.clear();
      waitingFreedBytes = 0;
    }
  }

  private @Nullable Socket connected() {
    if (socket == null && System.nanoTime() - retryAt >= 0) {
      try {
        Socket fresh = new Socket(Proxy.NO_PROXY);
        socket = fresh;
        fresh.setTcpNoDelay(true);
        fresh.setSoTimeout(TIMEOUT_MILLIS);
        InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
        fresh.connect(new InetSocketAddress(loopback, ticket.port), TIMEOUT_MILLIS);
        shakeHands(fresh);
        for (Map.Entry<Fault, Long> fault : unreported.entrySet()) {
          send(fresh, faultMessage(fault.getKey(), fault.getValue()), true);
        }
        unreported.clear();
      } catch (IOException | SecurityException e) {
        disconnect(e, RETRY_NANOS);
      }
    }
    return socket;
  }

  private void shakeHands(Socket open) throws IOException {
    byte[] nonce = new byte[Handshake.NONCE_BYTES];
    // The same source as SecureRandom's, without its start-up.
    try (DataInputStream random = new DataInputStream(new FileInputStream("/dev/urandom"))) {
      random.readFully(nonce);
    }
    byte[] hello = Handshake.hello(ticket.containerId, nonce);
    open.getOutputStream().write(hello);

    DataInputStream in = new DataInputStream(open.getInputStream());
    byte[] serviceNonce = new byte[Handshake.NONCE_BYTES];
    byte[] serviceProof = new byte[Handshake.PROOF_BYTES];
    in.readFully(serviceNonce);
    in.readFully(serviceProof);
    Handshake handshake = new Handshake(ticket.secret, ticket.port, hello, serviceNonce);
    if (!MessageDigest.isEqual(serviceProof, handshake.serviceProof())) {
      throw new ProtocolException("something other than Spillway listens on its port");
    }
    open.getOutputStream().write(handshake.agentProof());
  }

  private void disconnect(Exception cause, long pauseNanos) {
    boolean timedOut = cause instanceof SocketTimeoutException;
    retryAt = System.nanoTime() + (timedOut ? RETRY_AFTER_TIMEOUT_NANOS : pauseNanos);
    outgoing.clear();
    Socket closing = socket;
    socket = null;
    Quietly.close(closing);
  }
}
