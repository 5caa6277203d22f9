package io.spillway.agent;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;

/** Stand-ins for the JDK calls that see through a subclass of FileOutputStream or FileChannel. */
public final class StreamHooks {
  private StreamHooks() {}

  public static FileDescriptor getFD(FileOutputStream out) throws IOException {
    return (out instanceof PlacedStream ? ((PlacedStream) out).current() : out).getFD();
  }

  public static WritableByteChannel newChannel(OutputStream out) {
    return out instanceof PlacedStream
        ? ((PlacedStream) out).getChannel()
        : Channels.newChannel(out);
  }

  public static long transferTo(
      FileChannel source, long position, long count, WritableByteChannel target)
      throws IOException {
    return target instanceof PlacedChannel
        ? ((PlacedChannel) target).receive(source, position, count)
        : source.transferTo(position, count, target);
  }
}
