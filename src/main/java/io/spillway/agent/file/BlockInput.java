package io.spillway.agent.file;

import io.spillway.fetch.Copy;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A stream on an output, which reads one of its blocks from memory and all else from the file. */
final class BlockInput extends FunnelledInput {
  private final long offset;
  private @Nullable Copy copy;

  BlockInput(File output, long offset, Copy copy) throws FileNotFoundException {
    super(output);
    this.offset = offset;
    this.copy = copy;
  }

  @Override
  public synchronized int read(byte[] bytes, int start, int length) throws IOException {
    Copy block = copy;
    // Engines seek through the channel, so only the file knows the position.
    long at = block == null ? -1 : getChannel().position() - offset;
    if (block == null || at < 0 || at >= block.bytes.length) {
      return super.read(bytes, start, length);
    }
    int count = (int) skip(Math.min(length, block.bytes.length - at));
    System.arraycopy(block.bytes, (int) at, bytes, start, count);
    if (at + count == block.bytes.length) {
      release();
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    release();
    super.close();
  }

  private synchronized void release() {
    if (copy != null) {
      copy.release();
      copy = null;
    }
  }
}
