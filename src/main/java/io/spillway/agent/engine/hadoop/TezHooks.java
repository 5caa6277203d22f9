package io.spillway.agent.engine.hadoop;

import io.spillway.fetch.Block;
import io.spillway.reflect.Reflect;
import java.io.File;
import org.jspecify.annotations.Nullable;

/**
 * Tez reads output that lies on its own node straight from the file. It opens the file before it
 * says which block it wants, so these hooks note the block first.
 */
public final class TezHooks {
  /**
   * A merge opens up to a hundred blocks before it reads any, and the page cache must hold them
   * all.
   */
  private static final long MAX_READ_AHEAD_BYTES = 4 << 20;

  private static final ThreadLocal<Block> NEXT = new ThreadLocal<>();

  private TezHooks() {}

  public static @Nullable Object beforeSegment(Object segment, @Nullable Object counter) {
    return expect(segment, "file", "segmentOffset", "segmentLength");
  }

  public static @Nullable Object beforeInput(Object input, @Nullable Object none) {
    return expect(input, "inputFile", "startOffset", "size");
  }

  /** The block that this thread is about to read of a file that it is opening, if that is known. */
  static @Nullable Block takeBlockOf(File file) {
    Block block = NEXT.get();
    NEXT.remove();
    // Hadoop may write the path as a URI.
    return block != null && block.path.endsWith(file.getPath())
        ? new Block(file.getPath(), block.offset, block.length)
        : null;
  }

  private static @Nullable Object expect(Object owner, String path, String offset, String length) {
    NEXT.set(
        new Block(
            String.valueOf(Reflect.field(owner, path)),
            (Long) Reflect.field(owner, offset),
            Math.min((Long) Reflect.field(owner, length), MAX_READ_AHEAD_BYTES)));
    return null;
  }
}
