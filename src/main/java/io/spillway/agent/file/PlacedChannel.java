package io.spillway.agent.file;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;

/** The channel of a {@link PlacedStream}, which follows the file through a rescue. */
final class PlacedChannel extends ForwardingChannel {
  /** A transfer may be cut short, and a short one asks little of the lease. */
  private static final long MAX_TRANSFER_BYTES = 4 << 20;

  private static final long AT_POSITION = -1;

  private final PlacedStream stream;

  PlacedChannel(PlacedStream stream) {
    this.stream = stream;
  }

  /** Does {@code source.transferTo(position, count, this)} in the kernel, as for a real channel. */
  long receive(FileChannel source, long position, long count) throws IOException {
    long bytes = Math.min(count, MAX_TRANSFER_BYTES);
    return stream.write(file -> source.transferTo(position, bytes, file), bytes, AT_POSITION);
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    return (int) stream.write(file -> file.write(source), source.remaining(), AT_POSITION);
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    long bytes = 0;
    for (int index = offset; index < offset + length; index++) {
      bytes += sources[index].remaining();
    }
    return stream.write(file -> file.write(sources, offset, length), bytes, AT_POSITION);
  }

  @Override
  public int write(ByteBuffer source, long position) throws IOException {
    return (int) stream.write(file -> file.write(source, position), source.remaining(), position);
  }

  // Through a buffer of ours, since a failed transfer would have consumed some of the source.
  @Override
  public long transferFrom(ReadableByteChannel source, long position, long count)
      throws IOException {
    if (position > size()) {
      return 0;
    }
    ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(count, MAX_TRANSFER_BYTES));
    source.read(buffer);
    buffer.flip();
    while (buffer.hasRemaining()) {
      write(buffer, position + buffer.position());
    }
    return buffer.limit();
  }

  @Override
  public long position() throws IOException {
    synchronized (stream) {
      return super.position();
    }
  }

  @Override
  public FileChannel position(long position) throws IOException {
    synchronized (stream) {
      super.position(position);
      stream.repositioned();
    }
    return this;
  }

  @Override
  public FileChannel truncate(long size) throws IOException {
    synchronized (stream) {
      super.truncate(size);
      stream.repositioned();
    }
    return this;
  }

  @Override
  public long size() throws IOException {
    synchronized (stream) {
      return super.size();
    }
  }

  @Override
  public void force(boolean metadata) throws IOException {
    synchronized (stream) {
      super.force(metadata);
    }
  }

  @Override
  protected void implCloseChannel() throws IOException {
    stream.close();
  }

  @Override
  FileChannel file() {
    return stream.current().getChannel();
  }
}
