package io.spillway.agent.file;

import io.spillway.store.Stamp;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/**
 * A stream on a placed file. A filesystem that has failed can return zeros for data that it never
 * wrote, so every read is followed by a look at the drive, which is nearly always cached.
 */
final class CheckedInput extends FunnelledInput {
  private final File stored;
  private final Stamp stamp;
  private final int volume;
  private final Drives drives;
  private final boolean unchecked;
  private @Nullable FileChannel channel;

  CheckedInput(File stored, int volume, Drives drives, boolean unchecked)
      throws FileNotFoundException {
    super(stored);
    this.stored = stored;
    this.stamp = Drives.stampOf(stored);
    this.volume = volume;
    this.drives = drives;
    this.unchecked = unchecked;
  }

  static IOException thrown(IOException loss, boolean unchecked) {
    if (unchecked) {
      throw new UncheckedIOException(loss);
    }
    return loss;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    try {
      return checked(super.read(bytes, offset, length));
    } catch (IOException e) {
      throw failed(e);
    }
  }

  @Override
  public synchronized FileChannel getChannel() {
    if (channel == null) {
      channel = new CheckedChannel(super.getChannel());
    }
    return channel;
  }

  private <T> T checked(T result) throws FileNotFoundException {
    stamp.checkMount(stored, drives.mountOf(volume));
    return result;
  }

  private IOException failed(IOException cause) throws IOException {
    // A closed stream and an interrupt, which closes it, say nothing about the file.
    if (!getFD().valid()) {
      return cause;
    }
    if (!(cause instanceof FileNotFoundException)) {
      drives.readFailed(stored);
    }
    return thrown(cause, unchecked);
  }

  private final class CheckedChannel extends ForwardingChannel {
    private final FileChannel file;

    CheckedChannel(FileChannel file) {
      this.file = file;
    }

    @Override
    FileChannel file() {
      return file;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
      try {
        return checked(file.read(target));
      } catch (IOException e) {
        throw failed(e);
      }
    }

    @Override
    public int read(ByteBuffer target, long position) throws IOException {
      try {
        return checked(file.read(target, position));
      } catch (IOException e) {
        throw failed(e);
      }
    }

    @Override
    public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
      try {
        return checked(file.read(targets, offset, length));
      } catch (IOException e) {
        throw failed(e);
      }
    }

    // An error here may be the target's, so it is not held against this file.
    @Override
    public long transferTo(long position, long count, WritableByteChannel target)
        throws IOException {
      return checked(file.transferTo(position, count, target));
    }
  }
}
