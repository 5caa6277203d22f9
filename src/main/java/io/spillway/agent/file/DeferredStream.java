package io.spillway.agent.file;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A file that only its writer reads, and that is not created until it has to be. What its engine
 * flushes while finishing it is kept in memory, in place of the buffers that the engine then frees.
 * So a file that never outgrew those buffers costs no inode and no I/O.
 */
public final class DeferredStream extends FileOutputStream {
  /** Twice Spark's buffer for a file, and about what it has with its codec's. */
  private static final int MAX_HELD_BYTES = 64 << 10;

  private final Opener opener;
  private final FileChannel channel = new DeferredChannel();

  private byte[] held = new byte[0];
  private boolean finishing;
  private @Nullable FileOutputStream file;

  /** Creates the real file. */
  public interface Opener {
    FileOutputStream open() throws IOException;
  }

  public DeferredStream(Opener opener) {
    super(new FileDescriptor());
    this.opener = opener;
  }

  /** Says that only the content of the engine's buffers is still to come. */
  public synchronized void finishing() {
    finishing = true;
  }

  public synchronized boolean isInMemory() {
    return file == null;
  }

  public synchronized long heldBytes() {
    return held.length;
  }

  /** Reads a file that is in memory. */
  public synchronized FileInputStream read() {
    return new MemoryInput(held);
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes) throws IOException {
    write(bytes, 0, bytes.length);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
    if (file != null || !finishing || length > MAX_HELD_BYTES - held.length) {
      opened().write(bytes, offset, length);
      return;
    }
    held = Arrays.copyOf(held, held.length + length);
    System.arraycopy(bytes, offset, held, held.length - length, length);
  }

  @Override
  public FileChannel getChannel() {
    return channel;
  }

  @Override
  public synchronized void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }

  /** The real file's stream. */
  synchronized FileOutputStream opened() throws IOException {
    if (file == null) {
      file = opener.open();
      file.write(held);
      held = new byte[0];
    }
    return file;
  }

  private final class DeferredChannel extends ForwardingChannel {
    @Override
    FileChannel file() throws IOException {
      return opened().getChannel();
    }

    @Override
    public long position() throws IOException {
      return isInMemory() ? heldBytes() : super.position();
    }

    @Override
    protected void implCloseChannel() throws IOException {
      DeferredStream.this.close();
    }
  }
}
