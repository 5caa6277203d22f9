package io.spillway.agent.engine.spark;

import io.spillway.agent.file.DeferredStream;
import io.spillway.agent.file.Reads;
import io.spillway.fetch.Block;
import io.spillway.fetch.SparkChunks;
import io.spillway.reflect.Reflect;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What Spark's classes call, once they are hooked, to read files. */
public final class SparkReadHooks {
  /** The block of a shuffle's output that this thread is about to open, if any. */
  private static final ThreadLocal<@Nullable Block> NEXT = new ThreadLocal<>();

  private SparkReadHooks() {}

  public static @Nullable Object beforeSegment(Object buffer, @Nullable Object none) {
    NEXT.set(SparkChunks.blockIn(buffer));
    return null;
  }

  public static @Nullable FileInputStream readSegment(File file) throws IOException {
    Block block = NEXT.get();
    NEXT.remove();
    return block == null ? read(file) : SparkEngine.files().placer.blocks().open(block);
  }

  public static @Nullable FileInputStream read(File file) throws IOException {
    DeferredStream held = file instanceof BlockFile ? ((BlockFile) file).inMemory() : null;
    return held != null ? held.read() : reads().open(file, false);
  }

  /**
   * After an IOException from a cached block Spark waits to remove the block, for ever if the same
   * task has just stored it. So the loss is thrown unchecked, and {@link #forgetIfLost} removes it.
   */
  public static @Nullable FileInputStream readCached(File file) throws IOException {
    return reads().open(file, true);
  }

  public static @Nullable FileChannel openChannel(Path path, OpenOption[] options)
      throws IOException {
    FileInputStream in = read(path.toFile());
    return in == null ? null : in.getChannel();
  }

  public static @Nullable SeekableByteChannel newByteChannel(Path path, OpenOption[] options)
      throws IOException {
    return openChannel(path, options);
  }

  /** For a file that Netty or the JDK is about to open by its name. */
  public static File check(File file) throws IOException {
    reads().check(file);
    return file;
  }

  /** Spark migrates no output whose length it cannot get, and computes it again if it is needed. */
  public static Long length(File file) throws IOException {
    long length = file.length();
    reads().check(file);
    return length;
  }

  /**
   * Removes a cached block that is lost before Spark looks for it, so that Spark computes it again
   * without failing the task. If another task is using the block, this one fails and is retried.
   */
  public static @Nullable Object forgetIfLost(Object blockManager, Object block)
      throws IOException {
    if (SparkEngine.files().isCachedAndLost(block.toString())) {
      Object locks = Reflect.call(blockManager, "blockInfoManager");
      Object lock = Reflect.call(locks, "lockForWriting", block, false);
      try {
        if (!(Boolean) Reflect.call(lock, "isEmpty")) {
          Object tellMaster = Reflect.call(Reflect.call(lock, "get"), "tellMaster");
          Reflect.call(blockManager, "removeBlockInternal", block, tellMaster);
        }
      } catch (RuntimeException e) {
        // Spark reads the block next, and would wait for this lock for ever.
        Reflect.call(locks, "unlock", block, Reflect.call(locks, "unlock$default$2"));
        throw e;
      }
    }
    return null;
  }

  private static Reads reads() {
    return SparkEngine.files().placer.reads;
  }
}
