package io.spillway.agent.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.protocol.Handshake;
import io.spillway.protocol.Ticket;
import io.spillway.protocol.Transport;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The agent's connection to the service. It connects when first needed, never throws, and waits a
 * bounded time.
 */
final class Connection implements Transport {
  private static final long RETRY_NANOS = SECONDS.toNanos(1);

  /** A paused NodeManager costs a timeout for every try, so it is tried less often. */
  private static final long RETRY_AFTER_TIMEOUT_NANOS = SECONDS.toNanos(10);

  private static final int MAX_WAITING_FRAMES = 128;

  private final Ticket ticket;
  private final ByteBuffer outgoing = ByteBuffer.allocate(MAX_WAITING_FRAMES * FRAME_BYTES);
  private @Nullable Socket socket;
  private long retryAt = System.nanoTime();

  Connection(Ticket ticket) {
    this.ticket = ticket;
  }

  @Override
  public synchronized byte @Nullable [] ask(byte[] frame) {
    // The first try may be on a connection to a NodeManager that has since restarted.
    for (int tries = 0; tries < 2; tries++) {
      Socket open = connected();
      if (open == null) {
        break;
      }
      try {
        send(open, frame, true);
        byte[] answer = new byte[ANSWER_BYTES];
        new DataInputStream(open.getInputStream()).readFully(answer);
        return answer;
      } catch (IOException e) {
        disconnect(e, 0);
      }
    }
    return null;
  }

  @Override
  public synchronized void tell(byte[] frame, boolean urgent) {
    Socket open = connected();
    try {
      if (open != null) {
        send(open, frame, urgent);
      }
    } catch (IOException e) {
      disconnect(e, 0);
    }
  }

  synchronized boolean isUp() {
    return connected() != null;
  }

  private void send(Socket open, byte[] frame, boolean now) throws IOException {
    outgoing.put(frame);
    if (now || !outgoing.hasRemaining()) {
      open.getOutputStream().write(outgoing.array(), 0, outgoing.position());
      outgoing.clear();
    }
  }

  private @Nullable Socket connected() {
    if (socket == null && System.nanoTime() - retryAt >= 0) {
      try {
        socket = Dialer.connect(ticket, Handshake.Purpose.PLACEMENT);
      } catch (IOException | SecurityException e) {
        disconnect(e, RETRY_NANOS);
      }
    }
    return socket;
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
