package io.spillway.agent.engine.hadoop;

import io.spillway.fetch.Block;
import io.spillway.reflect.Reflect;
import java.io.File;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Notes what Tez knows of a file just before it opens it: which block of a local output it will
 * read, and whether a spill is output.
 */
public final class TezHooks {
  /**
   * A merge opens up to a hundred blocks before it reads any, and the page cache must hold them
   * all.
   */
  private static final long MAX_READ_AHEAD_BYTES = 4 << 20;

  private static final ThreadLocal<Block> NEXT = new ThreadLocal<>();

  /** A dir of Tez's is named for one output of one attempt, and the number of the spill. */
  private static final ThreadLocal<String> UNMERGED_OUTPUT = new ThreadLocal<>();

  private TezHooks() {}

  /** With pipelined shuffle, or with the final merge off, each spill is fetched as it is. */
  public static @Nullable Object beforeSpill(Object files, @Nullable Object number)
      throws IOException {
    Object merged =
        Reflect.call(
            Reflect.field(files, "conf"),
            "getBoolean",
            "tez.runtime.enable.final-merge.in.output",
            true);
    UNMERGED_OUTPUT.set((Boolean) merged ? null : "/" + Reflect.field(files, "uniqueId") + '_');
    return null;
  }

  /** Whether this thread is opening a spill that will never be merged. */
  static boolean isUnmerged(File spill) {
    String output = UNMERGED_OUTPUT.get();
    return output != null && spill.getPath().contains(output);
  }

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
