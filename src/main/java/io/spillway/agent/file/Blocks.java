package io.spillway.agent.file;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.client.BlockClient;
import io.spillway.fetch.Block;
import io.spillway.fetch.BlockSource;
import io.spillway.fetch.Copy;
import io.spillway.fetch.MemoryBudget;
import io.spillway.protocol.BlockRequest;
import io.spillway.protocol.Fault;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Reads blocks of outputs that lie on hard disks through the NodeManager, which reads ahead for all
 * readers.
 */
public final class Blocks implements BlockSource {
  /** Copies of blocks take at most this part of the heap. */
  private static final int HEAP_DIVISOR = 32;

  private static final long SPARE_THREAD_SECONDS = 10;

  private final Placer placer;
  private final BlockClient client;
  private final MemoryBudget memory =
      new MemoryBudget(Runtime.getRuntime().maxMemory() / HEAP_DIVISOR);

  /** Waits for the service in place of an engine's event loops. */
  private final ThreadPoolExecutor waiters =
      new ThreadPoolExecutor(
          BlockRequest.MAX_CONNECTIONS,
          BlockRequest.MAX_CONNECTIONS,
          SPARE_THREAD_SECONDS,
          SECONDS,
          new LinkedBlockingQueue<>(),
          task -> {
            Thread thread = new Thread(task, "spillway-fetch");
            thread.setDaemon(true);
            thread.setContextClassLoader(null);
            return thread;
          });

  Blocks(Placer placer) {
    this.placer = placer;
    client = placer.client.newBlockClient();
    waiters.allowCoreThreadTimeOut(true);
  }

  /** Opens an output of which this block is about to be read. Returns null if the engine should. */
  public @Nullable FileInputStream open(Block block) throws IOException {
    File name = new File(block.path);
    File target = placer.links.target(name);
    BlockRequest request = requestFor(block, target);
    Copy copy = request == null ? null : read(request);
    if (copy == null) {
      return placer.reads.open(name, target, false);
    }
    try {
      placer.reads.check(name);
      return new BlockInput(name, block.offset, copy);
    } catch (IOException | RuntimeException e) {
      copy.release();
      throw e;
    }
  }

  @Override
  public @Nullable Fetch prepare(Block block) {
    BlockRequest request = requestFor(block, placer.links.target(new File(block.path)));
    return request == null
        ? null
        : receiver -> waiters.execute(() -> receiver.accept(readOrFail(request)));
  }

  @Override
  public void failed(Throwable cause) {
    placer.diagnostics.fault(Fault.HOOK_THREW, "a fetch", cause);
  }

  /** Returns null unless the block's bytes lie on a hard disk. */
  private @Nullable BlockRequest requestFor(Block block, @Nullable File target) {
    AppDirs dirs = placer.dirs;
    File stored = target != null ? target : new File(block.path);
    int volume = dirs.volumeOf(stored.getPath());
    String path = dirs.isObserving() || dirs.isFlash(volume) ? null : dirs.relativePathOf(stored);
    return path == null || block.length == 0
        ? null
        : new BlockRequest(volume, path, block.offset, block.length);
  }

  // An uncaught error would end the task's JVM, and the fetch would never be answered.
  private @Nullable Copy readOrFail(BlockRequest request) {
    try {
      return read(request);
    } catch (RuntimeException | Error e) {
      return null;
    }
  }

  private @Nullable Copy read(BlockRequest request) {
    // The service sends no bytes for a larger block, and only brings it into the page cache.
    Copy copy = memory.allocate(request.length > Block.MAX_COPIED_BYTES ? 0 : (int) request.length);
    if (copy == null || client.read(request, copy.bytes)) {
      return copy;
    }
    copy.release();
    return null;
  }
}
