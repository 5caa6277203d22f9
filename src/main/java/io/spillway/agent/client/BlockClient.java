package io.spillway.agent.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.protocol.BlockRequest;
import io.spillway.protocol.Handshake;
import io.spillway.protocol.Ticket;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;

/**
 * Asks the service for blocks of the application's output, over a few connections that it keeps.
 */
public final class BlockClient {
  /** A little over the longest that the service takes to answer. */
  private static final int ANSWER_MILLIS = 25_000;

  private static final long RETRY_NANOS = SECONDS.toNanos(1);

  /** A paused NodeManager costs a timeout for every try, so it is tried less often. */
  private static final long RETRY_AFTER_TIMEOUT_NANOS = SECONDS.toNanos(60);

  private final Ticket ticket;
  private final Semaphore turns = new Semaphore(BlockRequest.MAX_CONNECTIONS, true);
  private final Queue<Socket> idle = new ConcurrentLinkedQueue<>();
  private volatile long retryAt = System.nanoTime();

  BlockClient(Ticket ticket) {
    this.ticket = ticket;
  }

  /**
   * Waits until the service has read the block. Returns true if it has filled the array with it,
   * and false if the caller should read the original.
   */
  public boolean read(BlockRequest request, byte[] target) {
    byte[] frame = request.toBytes();
    if (frame == null) {
      return false;
    }
    turns.acquireUninterruptibly();
    try {
      return System.nanoTime() - retryAt >= 0 && ask(frame, target);
    } finally {
      turns.release();
    }
  }

  private boolean ask(byte[] frame, byte[] target) {
    Socket socket = idle.poll();
    try {
      if (socket == null) {
        socket = Dialer.connect(ticket, Handshake.Purpose.BLOCKS);
        socket.setSoTimeout(ANSWER_MILLIS);
      }
      socket.getOutputStream().write(frame);
      DataInputStream in = new DataInputStream(socket.getInputStream());
      int length = in.readInt();
      if (length != 0 && length != target.length) {
        throw new ProtocolException("the answer is not as long as the block");
      }
      in.readFully(target, 0, length);
      idle.add(socket);
      return length > 0;
    } catch (IOException | SecurityException e) {
      boolean timedOut = e instanceof SocketTimeoutException;
      retryAt = System.nanoTime() + (timedOut ? RETRY_AFTER_TIMEOUT_NANOS : RETRY_NANOS);
      for (Quietly.close(socket); (socket = idle.poll()) != null; ) {
        Quietly.close(socket);
      }
      return false;
    }
  }
}
