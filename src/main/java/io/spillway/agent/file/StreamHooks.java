package io.spillway.agent.file;

import io.spillway.agent.weave.Hook;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/** Hooks for the JDK's own calls, which any engine can use. */
public final class StreamHooks {
  private static final String HERE = "io/spillway/agent/file/StreamHooks.";
  private static final String OUTPUT = "java/io/FileOutputStream";

  private StreamHooks() {}

  /** Has the target make every {@code new FileOutputStream(file)}, appending or not. */
  public static Hook writes(@Nullable String method, String target) {
    String constructor = OUTPUT + ".<init>(Ljava/io/File;";
    return Hook.insteadOf(method, target, constructor + ")V", constructor + "Z)V");
  }

  /** Has the target make every {@code new FileInputStream(file)}. */
  public static Hook reads(@Nullable String method, String target) {
    return Hook.insteadOf(method, target, "java/io/FileInputStream.<init>(Ljava/io/File;)V");
  }

  /** Has the target make every {@code FileChannel.open(path, options)}. */
  public static Hook opensChannels(@Nullable String method, String target) {
    return Hook.insteadOf(
        method,
        target,
        "java/nio/channels/FileChannel.open(Ljava/nio/file/Path;[Ljava/nio/file/OpenOption;)"
            + "Ljava/nio/channels/FileChannel;");
  }

  public static Hook deletes(@Nullable String method, String target) {
    return Hook.insteadOf(method, target, "java/io/File.delete()Z");
  }

  /** For a class that syncs its stream: getFD is final, so a placed stream cannot override it. */
  public static Hook fileDescriptors() {
    return Hook.insteadOf(null, HERE + "getFD", OUTPUT + ".getFD()Ljava/io/FileDescriptor;")
        .optional();
  }

  /** Without this hook a copy is right but slow: the JDK takes it through a small buffer. */
  public static Hook transfers(String method) {
    return Hook.insteadOf(
            method,
            HERE + "transferTo",
            "java/nio/channels/FileChannel.transferTo(JJLjava/nio/channels/WritableByteChannel;)J")
        .optional();
  }

  /** Likewise: the JDK gives a stream's own channel only if it is exactly a FileOutputStream. */
  public static Hook channels(String method) {
    return Hook.insteadOf(
            method,
            HERE + "newChannel",
            "java/nio/channels/Channels.newChannel(Ljava/io/OutputStream;)"
                + "Ljava/nio/channels/WritableByteChannel;")
        .optional();
  }

  public static FileDescriptor getFD(FileOutputStream out) throws IOException {
    FileOutputStream real = out instanceof DeferredStream ? ((DeferredStream) out).opened() : out;
    return (real instanceof PlacedStream ? ((PlacedStream) real).current() : real).getFD();
  }

  public static @Nullable WritableByteChannel newChannel(OutputStream out) {
    return out instanceof PlacedStream ? ((PlacedStream) out).getChannel() : null;
  }

  public static @Nullable Long transferTo(
      FileChannel source, long position, long count, WritableByteChannel target)
      throws IOException {
    return target instanceof PlacedChannel
        ? Long.valueOf(((PlacedChannel) target).receive(source, position, count))
        : null;
  }
}
