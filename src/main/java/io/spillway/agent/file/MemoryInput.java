package io.spillway.agent.file;

import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;

/** Stands in for the stream of a file whose bytes are in memory, for a reader that copies it. */
final class MemoryInput extends FileInputStream {
  private final byte[] bytes;
  private final ByteArrayInputStream in;

  MemoryInput(byte[] bytes) {
    super(new FileDescriptor());
    this.bytes = bytes;
    in = new ByteArrayInputStream(bytes);
  }

  @Override
  public int read() {
    return in.read();
  }

  @Override
  public int read(byte[] target) {
    return in.read(target, 0, target.length);
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    return in.read(target, offset, length);
  }

  @Override
  public FileChannel getChannel() {
    return new ForwardingChannel() {
      @Override
      FileChannel file() throws IOException {
        throw new IOException("A file in memory can only be copied");
      }

      @Override
      public long size() {
        return bytes.length;
      }

      @Override
      public long transferTo(long position, long count, WritableByteChannel target)
          throws IOException {
        int start = (int) Math.min(position, bytes.length);
        return target.write(
            ByteBuffer.wrap(bytes, start, (int) Math.min(count, bytes.length - start)));
      }

      @Override
      protected void implCloseChannel() {}
    };
  }
}
