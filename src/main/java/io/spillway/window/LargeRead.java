package io.spillway.window;

import io.spillway.fetch.Block;
import io.spillway.fetch.Copy;
import io.spillway.metrics.Event;
import io.spillway.metrics.Metrics;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Reads a block that is too large for a window in one piece. It is sent from memory if it can be,
 * since the kernel would read megabytes beyond it. Otherwise it is brought into the page cache, and
 * its reader reads the original.
 */
final class LargeRead implements DiskQueue.Job {
  /** Beside a larger block the kernel's read-ahead is small, and a copy would be large. */
  static final int MAX_COPIED_BYTES = 8 << 20;

  /** Of a huge block only the start is read, so that other readers get their turns. */
  private static final long MAX_WARMED_BYTES = 16 << 20;

  private final Request request;
  private final Output output;
  private final HddReader reader;
  private final Metrics metrics;

  LargeRead(Request request, Output output, HddReader reader, Metrics metrics) {
    this.request = request;
    this.output = output;
    this.reader = reader;
    this.metrics = metrics;
  }

  @Override
  public void run() {
    Block block = request.block;
    try {
      if (request.isAnswered()) {
        return;
      }
      boolean copied = block.length <= request.maxCopiedBytes && output.version.isSettled();
      Copy copy = copied ? output.app.memory.allocate((int) block.length) : null;
      if (copy == null) {
        reader.warm(request.original, block.offset, Math.min(block.length, MAX_WARMED_BYTES));
      } else {
        serve(copy);
      }
    } catch (IOException e) {
      // The reader finds out for itself.
    } finally {
      request.decline();
    }
  }

  @Override
  public void cancel() {
    request.decline();
  }

  private void serve(Copy copy) throws IOException {
    boolean served = false;
    try {
      ByteBuffer target = ByteBuffer.wrap(copy.bytes);
      while (target.hasRemaining()) {
        long start = request.block.offset + target.position();
        int length = Math.min(target.remaining(), HddReader.MAX_READ_BYTES);
        reader.read(request.original, output, start, length, target::put);
      }
      served = request.original.version().isSameAs(output.version) && request.answer(copy);
    } finally {
      if (served) {
        metrics.count(Event.WINDOW_SERVED_BYTES, copy.bytes.length);
      } else {
        copy.release();
      }
    }
  }
}
