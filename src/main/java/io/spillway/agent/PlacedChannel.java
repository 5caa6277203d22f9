package io.spillway.agent;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/** The channel of a {@link PlacedStream}, which follows the file through a rescue. */
final class PlacedChannel extends FileChannel {
  /** A transfer may be cut short, and a short one asks little of the lease. */
  private static final long MAX_TRANSFER_BYTES = 4 << 20;

  private final PlacedStream stream;

  PlacedChannel(PlacedStream stream) {
    this.stream = stream;
  }

  /** Does {@code source.transferTo(position, count, this)} in the kernel, as for a real channel. */
  long receive(FileChannel source, long position, long count) throws IOException {
    long bytes = Math.min(count, MAX_TRANSFER_BYTES);
    return stream.write(file -> source.transferTo(position, bytes, file), bytes, true);
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    return (int) stream.write(file -> file.write(source), source.remaining(), true);
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    long bytes = 0;
    for (int index = offset; index < offset + length; index++) {
      bytes += sources[index].remaining();
    }
    return stream.write(file -> file.write(sources, offset, length), bytes, true);
  }

  @Override
  public int write(ByteBuffer source, long position) throws IOException {
    return (int) stream.write(file -> file.write(source, position), source.remaining(), false);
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
      return file().position();
    }
  }

  @Override
  public FileChannel position(long position) throws IOException {
    synchronized (stream) {
      file().position(position);
      stream.repositioned();
    }
    return this;
  }

  @Override
  public FileChannel truncate(long size) throws IOException {
    synchronized (stream) {
      file().truncate(size);
      stream.repositioned();
    }
    return this;
  }

  @Override
  public long size() throws IOException {
    synchronized (stream) {
      return file().size();
    }
  }

  @Override
  public void force(boolean metadata) throws IOException {
    synchronized (stream) {
      file().force(metadata);
    }
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    return file().read(target);
  }

  @Override
  public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
    return file().read(targets, offset, length);
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    return file().read(target, position);
  }

  @Override
  public long transferTo(long position, long count, WritableByteChannel target) throws IOException {
    return file().transferTo(position, count, target);
  }

  @Override
  public MappedByteBuffer map(MapMode mode, long position, long size) throws IOException {
    return file().map(mode, position, size);
  }

  @Override
  public FileLock lock(long position, long size, boolean shared) throws IOException {
    return file().lock(position, size, shared);
  }

  @Override
  public @Nullable FileLock tryLock(long position, long size, boolean shared) throws IOException {
    return file().tryLock(position, size, shared);
  }

  @Override
  protected void implCloseChannel() throws IOException {
    stream.close();
  }

  private FileChannel file() {
    return stream.current().getChannel();
  }
}
