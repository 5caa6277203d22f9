package io.spillway.window;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.spillway.fetch.Block;
import io.spillway.metrics.Event;
import io.spillway.metrics.Metrics;
import io.spillway.placement.Ledger;
import io.spillway.protocol.Placement;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides for each fetch what to read ahead and where the fetch is served from. Its lock guards the
 * outputs and their windows, and nothing under that lock does I/O.
 */
final class Planner {
  /**
   * A larger block is worth a seek of its own, and is read through the page cache, which wears
   * nothing.
   */
  static final long MAX_SMALL_BLOCK_BYTES = 1 << 20;

  /** A smaller window would save no more than the kernel's own read-ahead. */
  private static final long MIN_READ_BYTES = 128 << 10;

  /** Bounds an output's windows, when thousands of reducers run together. */
  private static final long MAX_GAP_BYTES = 256 << 20;

  /**
   * While room is short, a read is kept in this many windows, so that it is freed as it is served.
   */
  private static final int WINDOWS_PER_READ = 4;

  /**
   * Once there has been no room for this long, windows that nobody has asked for since are dropped.
   */
  private static final long SHORTAGE_NANOS = SECONDS.toNanos(20);

  private final Map<Integer, Hdd> hdds;
  private final WindowStore store;
  private final HddReader reader;
  private final Consumer<Request> server;
  private final Metrics metrics;

  @GuardedBy("this")
  private final OutputTable table;

  @GuardedBy("this")
  private long shortSince = System.nanoTime();

  @GuardedBy("this")
  private long shortAt = shortSince - SHORTAGE_NANOS;

  /** The server is given each request whose windows are ready, and calls {@link #finish}. */
  Planner(
      Map<Integer, Hdd> hdds,
      Ledger ledger,
      WindowStore store,
      Consumer<Request> server,
      Metrics metrics) {
    this.hdds = hdds;
    this.store = store;
    this.server = server;
    this.metrics = metrics;
    reader = new HddReader(metrics);
    table = new OutputTable(ledger, store);
  }

  /**
   * Returns true if the request's windows are ready, and the caller is to serve it.
   *
   * @param settled whether the output is old enough for any change to it to show in its version
   */
  synchronized boolean plan(Request request, Original.Version version, boolean settled) {
    Block block = request.block;
    Output output = block.end() > version.sizeBytes ? null : table.find(request.original, version);
    if (output == null) {
      request.decline();
      return false;
    }
    follow(request, output, settled);
    if (block.length <= Block.MAX_COPIED_BYTES) {
      request.windows = output.windowsOf(block);
    }
    request.output = output;
    request.windows.forEach(window -> window.readers++);
    output.markFetched(block);
    if (request.windows.isEmpty()) {
      store.wasted(
          output, output.windows.stream().mapToLong(window -> window.overlap(block)).sum());
      store.dropIf(output, output::isDoneWith);
      readOriginal(request);
      return false;
    }
    return isReadyOrElseWaits(request);
  }

  /** Lets go of a request's windows. One that could not be read is dropped. */
  synchronized void finish(Request request, boolean served, @Nullable Window damaged) {
    Output output = requireNonNull(request.output);
    boolean savedRead = served;
    for (Window window : request.windows) {
      window.readers--;
      savedRead &= !window.owesSeek;
      window.owesSeek &= !served;
    }
    if (!served) {
      store.wasted(output, request.block.length);
      request.decline();
    }
    metrics.count(Event.HDD_READS_SAVED, savedRead ? 1 : 0);
    store.dropIf(output, window -> window == damaged || output.isDoneWith(window));
  }

  synchronized boolean isWanted(Load load) {
    return load.windows.stream().anyMatch(window -> !window.dropped);
  }

  /** Ends a load. If it was tried, what it did not write counts against reading ahead again. */
  synchronized void loaded(Load load, List<Window> written, boolean tried) {
    for (Window window : load.windows) {
      window.load = null;
      if (!written.contains(window)) {
        store.cancel(load.output, window);
        load.output.order.wasted(tried ? window.length : 0);
        continue;
      }
      load.output.app.space.wrote(window.volume, window.length);
      if (window.dropped) {
        store.free(load.output, window);
      }
    }
    for (Request request : load.waiting) {
      if (isReadyOrElseWaits(request)) {
        hddOf(request.original).fetches.execute(() -> server.accept(request));
      }
    }
  }

  /** Takes the drives whose windows are to go. */
  synchronized void sweep(IntPredicate isLost) {
    long now = System.nanoTime();
    boolean lasting = now - shortAt < SHORTAGE_NANOS && shortAt - shortSince > SHORTAGE_NANOS;
    table.sweep(
        now, lasting ? shortSince : now - Long.MAX_VALUE / 2, window -> isLost.test(window.volume));
  }

  @GuardedBy("this")
  private void follow(Request request, Output output, boolean settled) {
    Block block = request.block;
    ReadOrder order = output.order;
    boolean inRun = order.fetched(block.offset, block.length);
    boolean small = order.meanBlockBytes() <= MAX_SMALL_BLOCK_BYTES;
    output.fetchedAt = System.nanoTime();
    table.setSharesRoom(output, small && !order.isReadThrough());
    if (order.isReadThrough()) {
      output.app.space.outputReadThrough();
    }
    if (inRun) {
      if (small && settled && block.length <= Block.MAX_COPIED_BYTES && order.isOrdered()) {
        readAhead(request, output);
      }
      order.advanceTo(block.end());
    }
  }

  /** Reads on from the frontier if the block is beyond it, or the readers will soon be. */
  @GuardedBy("this")
  private void readAhead(Request request, Output output) {
    long start = output.frontier();
    long left = output.version.sizeBytes - start;
    long needed = Math.max(0, request.block.end() - start);
    long ahead = start - output.order.runEnd();
    long size = Math.min(table.roomForEachOutputOf(output.app), HddReader.MAX_READ_BYTES);
    if (left == 0 || (needed == 0 && ahead > size / 2) || needed > MAX_GAP_BYTES) {
      return;
    }
    // The last read takes a remainder that would not be worth a seek.
    long full =
        left <= Math.min(size + size / WINDOWS_PER_READ, HddReader.MAX_READ_BYTES) ? left : size;
    long wanted =
        Math.min(
            Math.max(full, needed),
            output.riskableBytes() + Math.min(needed, request.block.length));
    long useful = Math.min(left, Math.max(MIN_READ_BYTES, 2 * output.order.meanBlockBytes()));
    // While readers still have windows, it is better to wait for a full read than to seek for less.
    long least = Math.max(useful, needed == 0 && ahead > 0 ? full : needed);
    DiskQueue queue = hddOf(request.original).queue;
    if (wanted < least || store.isFull() || !queue.accepts(request.original, needed > 0)) {
      return;
    }
    Placement room = output.app.space.promise(least, wanted);
    if (room.isNowhere()) {
      long now = System.nanoTime();
      shortSince = now - shortAt < SHORTAGE_NANOS ? shortSince : now;
      shortAt = now;
      return;
    }
    long end = start + room.promisedBytes;
    output.order.advanceTo(end);
    for (long at = start; at < end; at += HddReader.MAX_READ_BYTES) {
      int length = (int) Math.min(end - at, HddReader.MAX_READ_BYTES);
      int parts = size < HddReader.MAX_READ_BYTES ? WINDOWS_PER_READ : 1;
      queue.add(
          request.original, newLoad(request.original, output, at, length, parts, room.volume));
    }
  }

  private Load newLoad(
      Original original, Output output, long start, int length, int parts, int volume) {
    Load load = new Load(original, output, this, reader, store);
    int step = (int) Math.max(MIN_READ_BYTES, (length + parts - 1) / parts);
    for (int at = 0; at < length; at += step) {
      Window window = store.add(output, start + at, Math.min(step, length - at), volume);
      window.load = load;
      window.owesSeek = at == 0;
      load.windows.add(window);
    }
    return load;
  }

  private boolean isReadyOrElseWaits(Request request) {
    DiskQueue queue = hddOf(request.original).queue;
    for (Window window : request.windows) {
      Load load = window.load;
      if (window.dropped || (load != null && queue.isStuckFor(request.original.user))) {
        finish(request, false, null);
        return false;
      }
      if (load != null) {
        load.waiting.add(request);
        queue.hurry(request.original, load);
        return false;
      }
    }
    return true;
  }

  private void readOriginal(Request request) {
    DiskQueue queue = hddOf(request.original).queue;
    if (request.block.length <= MAX_SMALL_BLOCK_BYTES || !queue.accepts(request.original, true)) {
      request.decline();
      return;
    }
    DiskQueue.Job warming = new Warming(request, reader);
    queue.add(request.original, warming);
    queue.hurry(request.original, warming);
  }

  private Hdd hddOf(Original original) {
    return requireNonNull(hdds.get(original.volume));
  }
}
