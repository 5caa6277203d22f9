package io.spillway.fetch;

import io.spillway.reflect.Reflect;
import java.io.File;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The responses of Spark's shuffle service and of its executors. */
public final class SparkChunks implements Responses {
  private static final String CHUNK = "org.apache.spark.network.protocol.ChunkFetchSuccess";
  private static final String BUFFERS = "org.apache.spark.network.buffer.";
  private static final String SEGMENT = BUFFERS + "FileSegmentManagedBuffer";
  private static final String BODY = "body";

  /** The file of one of Spark's buffers, or null for any other kind of buffer. */
  public static @Nullable File fileOf(Object buffer) {
    return buffer.getClass().getName().equals(SEGMENT)
        ? (File) Reflect.field(buffer, "file")
        : null;
  }

  /** The block of one of Spark's buffers, or null unless it is a part of a shuffle's output. */
  public static @Nullable Block blockIn(Object buffer) {
    File file = fileOf(buffer);
    return file != null && file.getPath().endsWith(".data")
        ? new Block(
            file.getPath(),
            (Long) Reflect.field(buffer, "offset"),
            (Long) Reflect.field(buffer, "length"))
        : null;
  }

  @Override
  public @Nullable Block blockOf(Object message) {
    return message.getClass().getName().equals(CHUNK)
        ? blockIn(Reflect.field(message, BODY))
        : null;
  }

  @Override
  public Object withBytes(Object message, byte[] bytes, Netty netty) {
    Class<?> inMemory = Reflect.classBeside(message.getClass(), BUFFERS + "NioManagedBuffer");
    Reflect.set(message, BODY, Reflect.create(inMemory, ByteBuffer.wrap(bytes)));
    return message;
  }

  // Each chunk carries its number, by which the client finds who asked for it.
  @Override
  public boolean areOrdered() {
    return false;
  }
}
