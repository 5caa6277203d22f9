package io.spillway.endpoint;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.fetch.Block;
import io.spillway.fetch.BlockSource;
import io.spillway.fetch.Copy;
import io.spillway.placement.ApplicationStatus;
import io.spillway.protocol.BlockRequest;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import org.jspecify.annotations.Nullable;

/**
 * A connection on which an agent asks for one block at a time. Only the endpoint's thread touches
 * it, and that thread never waits for the agent or for a disk.
 */
final class BlockConnection {
  /** An agent waits for its answer, so one that leaves it unread only ties up memory. */
  private static final long UNREAD_NANOS = SECONDS.toNanos(5);

  private final Endpoint endpoint;
  private final ByteChannel channel;
  private final ApplicationStatus application;
  private final Runnable whenAnswered;

  private final ByteBuffer header = ByteBuffer.allocate(Integer.BYTES);
  private ByteBuffer body = ByteBuffer.allocate(0);
  private @Nullable Copy copy;
  private boolean asked;
  private boolean answered;
  private long answeredAt;
  private boolean closed;

  /** The task is run when there is an answer to {@link #write}. */
  BlockConnection(
      Endpoint endpoint,
      ByteChannel channel,
      ApplicationStatus application,
      Runnable whenAnswered) {
    this.endpoint = endpoint;
    this.channel = channel;
    this.application = application;
    this.whenAnswered = whenAnswered;
  }

  void ask(BlockRequest request) throws ProtocolException {
    if (asked) {
      throw new ProtocolException("it asked for a block before it had read the last");
    }
    asked = true;
    Block block = new Block(request.path, request.offset, request.length);
    BlockSource.Fetch fetch =
        endpoint.readAhead.prepare(application.id, application.user, request.volume, block);
    if (fetch == null) {
      answer(null);
    } else {
      fetch.start(bytes -> endpoint.execute(() -> answer(bytes)));
    }
  }

  /** Writes what the socket takes of the answer. */
  void write() throws IOException {
    if (!answered) {
      return;
    }
    channel.write(header);
    if (!header.hasRemaining()) {
      channel.write(body);
    }
    if (!header.hasRemaining() && !body.hasRemaining()) {
      forgetAnswer();
    }
  }

  boolean hasUnwrittenAnswer() {
    return answered;
  }

  boolean hasLeftAnswerUnread() {
    return answered && System.nanoTime() - answeredAt > UNREAD_NANOS;
  }

  void close() {
    closed = true;
    forgetAnswer();
  }

  private void answer(@Nullable Copy bytes) {
    copy = bytes;
    if (closed) {
      forgetAnswer();
      return;
    }
    body = ByteBuffer.wrap(bytes == null ? new byte[0] : bytes.bytes);
    header.clear();
    header.putInt(0, body.remaining());
    answered = true;
    answeredAt = System.nanoTime();
    whenAnswered.run();
  }

  private void forgetAnswer() {
    if (copy != null) {
      copy.release();
    }
    copy = null;
    body = ByteBuffer.allocate(0);
    asked = false;
    answered = false;
  }
}
