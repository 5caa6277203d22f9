package io.spillway.fetch;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gets blocks that lie on hard disks faster than their readers would. */
public interface BlockSource {
  /** Returns null, without waiting, for a block that is best read as it is without Spillway. */
  @Nullable Fetch prepare(Block block);

  /** Hears that a connection is served as it is without Spillway, because of this error. */
  void failed(Throwable cause);

  /** The fetch of one block, which costs nothing until it is started. */
  interface Fetch {
    /**
     * Calls the receiver once, on any thread and in bounded time. It passes null when the reader
     * should now read the original, which may have been brought into the page cache.
     */
    void start(Consumer<@Nullable Copy> receiver);
  }
}
