package io.spillway.fetch;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Holds back one connection's blocks until their source is ready, so that its event loop waits for
 * no disk. Only that event loop calls it.
 */
final class HeldWrites {
  /** Enough to keep a dozen disks busy for one reducer. */
  private static final int MAX_UNORDERED_FETCHES = 16;

  /** No more is fetched for a client that has yet to take this much. */
  private static final long MAX_UNSENT_BYTES = 1 << 20;

  /** A connection, as one version of Netty shows it. */
  interface Wire {
    boolean isOpen() throws IOException;

    /** Runs a task on the event loop. */
    void execute(Runnable task) throws IOException;

    /** Hands a message on, and flushes it. */
    void send(Object message, Object promise) throws IOException;
  }

  private static final class Write {
    final Object message;
    final Object promise;
    final BlockSource.@Nullable Fetch fetch;

    Write(Object message, Object promise, BlockSource.@Nullable Fetch fetch) {
      this.message = message;
      this.promise = promise;
      this.fetch = fetch;
    }
  }

  private final Netty netty;
  private final Wire wire;
  private final Responses responses;
  private final BlockSource source;
  private final Deque<Write> waiting = new ArrayDeque<>(1);
  private int fetching;
  private long unsentBytes;

  HeldWrites(Netty netty, Wire wire, Responses responses, BlockSource source) {
    this.netty = netty;
    this.wire = wire;
    this.responses = responses;
    this.source = source;
  }

  /** Returns false if the caller should hand the message on at once. */
  boolean hold(Object message, Object promise) {
    BlockSource.Fetch fetch = fetchFor(message);
    boolean mustQueue = responses.areOrdered() && (fetching > 0 || !waiting.isEmpty());
    if (fetch == null && !mustQueue) {
      return false;
    }
    waiting.add(new Write(message, promise, fetch));
    advance();
    return true;
  }

  private BlockSource.@Nullable Fetch fetchFor(Object message) {
    try {
      Block block = responses.blockOf(message);
      return block == null ? null : source.prepare(block);
    } catch (RuntimeException | LinkageError e) {
      source.failed(e);
      return null;
    }
  }

  // Sending can make the engine write again, and so call this from within itself.
  private void advance() {
    int maxFetches = responses.areOrdered() ? 1 : MAX_UNORDERED_FETCHES;
    while (fetching < maxFetches && unsentBytes < MAX_UNSENT_BYTES && !waiting.isEmpty()) {
      Write next = waiting.remove();
      try {
        if (next.fetch == null || !wire.isOpen()) {
          wire.send(next.message, next.promise);
        } else {
          fetching++;
          next.fetch.start(copy -> onEventLoop(next, copy));
        }
      } catch (IOException | RuntimeException e) {
        source.failed(e);
      }
    }
  }

  private void onEventLoop(Write write, @Nullable Copy copy) {
    try {
      wire.execute(() -> fetched(write, copy));
    } catch (IOException | RuntimeException e) {
      // The server has been stopped.
      if (copy != null) {
        copy.release();
      }
    }
  }

  private void fetched(Write write, @Nullable Copy copy) {
    try {
      wire.send(copy == null ? write.message : withCopy(write, copy), write.promise);
    } catch (IOException | RuntimeException e) {
      source.failed(e);
    }
    fetching--;
    advance();
  }

  private Object withCopy(Write write, Copy copy) {
    try {
      netty.whenDone(write.promise, () -> sent(copy));
      unsentBytes += copy.bytes.length;
      return responses.withBytes(write.message, copy.bytes, netty);
    } catch (IOException | RuntimeException | LinkageError e) {
      copy.release();
      source.failed(e);
      return write.message;
    }
  }

  private void sent(Copy copy) {
    copy.release();
    unsentBytes -= copy.bytes.length;
    advance();
  }
}
