package io.spillway.agent;

import io.spillway.protocol.Fault;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/** Stands in for an engine's file stream. It keeps within its lease, or has the file rescued. */
final class PlacedStream extends FileOutputStream {
  private static final long MIN_DRAW_BYTES = 32 << 10;
  private static final long MAX_DRAW_BYTES = 4 << 20;

  /** How far a file that could not be moved goes on before the next try. */
  private static final long OVERDRAFT_BYTES = 16 << 20;

  private final Leases leases;
  private final Anchor anchor;
  private final boolean append;
  private FileOutputStream out;
  private Lease lease;
  private @Nullable PlacedChannel channel;

  /** Where the next write goes. A failed write may have left bytes beyond it. */
  private long position;

  /** Whether good bytes may lie beyond the position. */
  private boolean scattered;

  private long drawnBytes;
  private long allowedBytes;
  private boolean closed;
  private @Nullable IOException failure;

  /** Takes over an open stream, of a file with {@code sizeBytes} in it, and a seat in its lease. */
  PlacedStream(
      FileOutputStream out,
      boolean append,
      long sizeBytes,
      Lease lease,
      Anchor anchor,
      Leases leases) {
    super(new FileDescriptor());
    this.out = out;
    this.append = append;
    this.position = sizeBytes;
    this.lease = lease;
    this.anchor = anchor;
    this.leases = leases;
  }

  /** One write through the file's current channel. */
  interface ChannelWrite {
    long to(FileChannel channel) throws IOException;
  }

  @Override
  public synchronized void write(int value) throws IOException {
    allow(1);
    try {
      out.write(value);
    } catch (IOException e) {
      rescueOrThrow(e);
      write(value);
      return;
    }
    allowedBytes--;
    position++;
  }

  @Override
  public void write(byte[] bytes) throws IOException {
    write(bytes, 0, bytes.length);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
    allow(length);
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      rescueOrThrow(e);
      write(bytes, offset, length);
      return;
    }
    allowedBytes -= length;
    position += length;
  }

  /** Makes a write of at most {@code maxBytes}, at the position if it {@code advances}. */
  synchronized long write(ChannelWrite write, long maxBytes, boolean advances) throws IOException {
    allow(maxBytes);
    scattered |= !advances;
    long written;
    try {
      written = write.to(out.getChannel());
    } catch (IOException e) {
      rescueOrThrow(e);
      return write(write, maxBytes, advances);
    }
    allowedBytes -= written;
    position += advances ? written : 0;
    return written;
  }

  @Override
  public synchronized FileChannel getChannel() {
    if (channel == null) {
      channel = new PlacedChannel(this);
    }
    return channel;
  }

  /** The stream that is open on the file now. */
  synchronized FileOutputStream current() {
    return out;
  }

  /** Notes that the file's channel has been moved or truncated. */
  synchronized void repositioned() throws IOException {
    position = out.getChannel().position();
    scattered = !append;
  }

  @Override
  public void close() throws IOException {
    FileChannel opened;
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      opened = channel;
    }
    try {
      current().close();
    } finally {
      // Outside our lock: a channel that is closing holds its own lock and then takes ours.
      Quietly.close(opened);
      finish();
    }
  }

  private synchronized void finish() throws IOException {
    settle();
    lease.leave();
    anchor.closed(position);
  }

  private void allow(long bytes) throws IOException {
    if (bytes > allowedBytes) {
      drawFor(bytes);
    }
  }

  private void drawFor(long bytes) throws IOException {
    if (failure != null) {
      // The file ends in part of a write, so nothing may be added that would make it look whole.
      throw new IOException("An earlier write failed: " + failure.getMessage(), failure);
    }
    if (closed) {
      throw new ClosedChannelException();
    }
    settle();
    long wanted = Math.max(bytes, Math.max(MIN_DRAW_BYTES, Math.min(position / 8, MAX_DRAW_BYTES)));
    long drawn = lease.draw(bytes, wanted);
    if (drawn == 0) {
      try {
        rescue();
        drawn = lease.draw(bytes, wanted);
      } catch (IOException e) {
        // Passing the ceiling is better than failing a task while the drive has room.
        leases.client.report(Fault.RESCUE_FAILED);
        drawn = lease.overdraw(Math.max(bytes, OVERDRAFT_BYTES));
      }
    }
    drawnBytes = drawn;
    allowedBytes = drawn;
  }

  private void settle() {
    lease.settle(drawnBytes - allowedBytes, allowedBytes);
    drawnBytes = 0;
    allowedBytes = 0;
  }

  private void rescueOrThrow(IOException cause) throws IOException {
    if (closed) {
      throw cause;
    }
    settle();
    if (lease.flash && Rescue.isDriveFull(cause, leases.dirs.appDir(lease.volume))) {
      try {
        rescue();
        return;
      } catch (IOException e) {
        leases.client.report(Fault.RESCUE_FAILED);
        cause.addSuppressed(e);
      }
    }
    failure = cause;
    throw cause;
  }

  private void rescue() throws IOException {
    long goodBytes = scattered ? anchor.location().length() : position;
    Rescue rescue = Rescue.run(anchor, lease, goodBytes, append, leases.dirs.writableHdds());
    Quietly.close(out);
    lease.rescued(goodBytes);
    lease.leave();
    out = rescue.out;
    lease = rescue.lease;
    if (goodBytes != position && !append) {
      try {
        out.getChannel().position(position);
      } catch (IOException e) {
        failure = e;
        Quietly.close(out);
      }
    }
  }
}
