package io.spillway.agent.file;

import io.spillway.agent.client.Lease;
import io.spillway.agent.client.Quietly;
import io.spillway.protocol.Fault;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/** Stands in for an engine's file stream. It keeps within its lease, or has the file rescued. */
public final class PlacedStream extends FileOutputStream {
  // A draw takes the lease's lock, so each covers an eighth of the file so far, within these
  // bounds.
  private static final int DRAWS_IN_FILE = 8;
  private static final long MIN_DRAW_BYTES = 32 << 10;
  private static final long MAX_DRAW_BYTES = 4 << 20;

  /** How far a file that could not be moved goes on before the next try. */
  private static final long OVERDRAFT_BYTES = 16 << 20;

  private final Placer placer;
  private final Location location;
  private final boolean append;
  private FileOutputStream out;
  private Lease lease;
  private @Nullable PlacedChannel channel;

  /** Where the next write goes. A failed write may have left bytes beyond it. */
  private long position;

  /** The end of the good bytes, if a channel has left any beyond the position. */
  private long farthest;

  private long drawnBytes;
  private long allowedBytes;
  private boolean closed;
  private @Nullable IOException failure;

  /** Takes over the open stream of an empty file, and a seat in its lease. */
  PlacedStream(
      FileOutputStream out, boolean append, Lease lease, Location location, Placer placer) {
    super(new FileDescriptor());
    this.out = out;
    this.append = append;
    this.lease = lease;
    this.location = location;
    this.placer = placer;
  }

  /** One write through the file's current channel. */
  interface ChannelWrite {
    long to(FileChannel channel) throws IOException;
  }

  /** Where the bytes are now. */
  public File path() {
    return location.path();
  }

  public synchronized long length() {
    return Math.max(position, farthest);
  }

  /** Whether it has been closed, and readers can find all of it. */
  public synchronized boolean isFinished() {
    return closed && failure == null;
  }

  synchronized boolean isClosed() {
    return closed;
  }

  /** Makes sure of room for this much, which another writer is to write by the file's name. */
  public synchronized void reserve(long bytes) throws IOException {
    allow(bytes);
  }

  public void closeAfterAnotherWriter() throws IOException {
    synchronized (this) {
      position = path().length();
      allowedBytes -= position;
    }
    close();
  }

  /** Throws if a write has failed, or closing has, which some engines only log. */
  public synchronized void requireNoFailure() throws IOException {
    if (failure != null) {
      throw new IOException("An earlier write failed: " + failure.getMessage(), failure);
    }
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

  /** Makes a write of at most {@code maxBytes} at this offset, or at the position if that is -1. */
  synchronized long write(ChannelWrite write, long maxBytes, long offset) throws IOException {
    allow(maxBytes);
    long written;
    try {
      written = write.to(out.getChannel());
    } catch (IOException e) {
      rescueOrThrow(e);
      return write(write, maxBytes, offset);
    }
    allowedBytes -= written;
    if (offset < 0 || append) {
      position += written;
    } else if (written > 0) {
      farthest = Math.max(farthest, offset + written);
    }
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
    farthest = out.getChannel().size();
  }

  @Override
  public void close() throws IOException {
    FileChannel opened = null;
    try {
      synchronized (this) {
        if (!closed) {
          opened = channel;
          finish();
        }
      }
    } finally {
      // Outside our lock: a channel that is closing holds its own lock and then takes ours.
      Quietly.close(opened);
    }
  }

  private void finish() throws IOException {
    try {
      if (failure == null) {
        stamp();
        out.close();
        location.publish();
      }
    } catch (IOException | SecurityException e) {
      failure = e instanceof IOException ? (IOException) e : new IOException(e);
      throw failure;
    } finally {
      closed = true;
      Quietly.close(out);
      settle();
      lease.leave();
      if (failure != null) {
        location.discard();
      }
    }
  }

  private void stamp() throws IOException {
    try {
      if (location.needsSync()) {
        out.getFD().sync();
      }
      location.stamp(length());
    } catch (IOException e) {
      // A longer name can need a new block in its dir.
      rescueOrThrow(e);
      stamp();
    }
  }

  private void allow(long bytes) throws IOException {
    if (bytes > allowedBytes) {
      drawFor(bytes);
    }
  }

  private void drawFor(long bytes) throws IOException {
    // The file would end in part of a write, so nothing may be added that makes it look whole.
    requireNoFailure();
    if (closed) {
      throw new ClosedChannelException();
    }
    settle();
    long usual = Math.max(MIN_DRAW_BYTES, Math.min(position / DRAWS_IN_FILE, MAX_DRAW_BYTES));
    long wanted = Math.max(bytes, usual);
    long drawn = lease.draw(bytes, wanted);
    if (drawn == 0) {
      // Passing the ceiling is better than failing a task while the drive has room.
      drawn =
          rescued() ? lease.draw(bytes, wanted) : lease.overdraw(Math.max(bytes, OVERDRAFT_BYTES));
    }
    drawnBytes = drawn;
    allowedBytes = drawn;
  }

  private void settle() {
    lease.settle(drawnBytes - allowedBytes, allowedBytes);
    drawnBytes = 0;
    allowedBytes = 0;
  }

  // After any error but a full disk the bytes already written cannot be trusted.
  private void rescueOrThrow(IOException cause) throws IOException {
    if (closed) {
      throw cause;
    }
    settle();
    if (!placer.drives.isFull(cause, lease.volume)) {
      placer.drives.test(lease.volume);
    } else if (!placer.dirs.isObserving() && rescued()) {
      return;
    }
    failure = cause;
    throw cause;
  }

  private boolean rescued() throws IOException {
    long goodBytes = length();
    Rescue rescue;
    try {
      rescue = Rescue.run(placer, location, lease, goodBytes, append);
    } catch (IOException e) {
      placer.diagnostics.fault(Fault.RESCUE_FAILED, "a rescue", e);
      return false;
    }
    Quietly.close(out);
    lease.rescued(goodBytes);
    lease.leave();
    out = rescue.out;
    lease = rescue.lease;
    try {
      if (goodBytes != position) {
        out.getChannel().position(position);
      }
    } catch (IOException e) {
      failure = e;
      throw e;
    }
    return true;
  }
}
