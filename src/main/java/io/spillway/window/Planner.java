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
  /** Without a window, a larger block still waits for its turn, so that it is read in one piece. */
  private static final long MAX_UNQUEUED_BYTES = 1 << 20;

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

  /** Returns true if the request's windows are ready, and the caller is to serve it. */
  synchronized boolean plan(Request request, Original.Version version) {
    Block block = request.block;
    Output output = block.end() > version.sizeBytes ? null : table.find(request.original, version);
    if (output == null) {
      request.decline();
      return false;
    }
    output.asked(block, System.nanoTime());
    boolean small = output.progress.meanBlockBytes() <= Block.MAX_COPIED_BYTES;
    table.setSharesRoom(output, small);
    if (block.length <= Block.MAX_COPIED_BYTES) {
      if (small && version.isSettled()) {
        readAhead(request, output);
      }
      request.windows = output.windowsOf(block);
    }
    request.output = output;
    request.windows.forEach(window -> window.readers++);
    output.markFetched(block);
    if (request.windows.isEmpty()) {
      store.wasted(
          output, output.windows.stream().mapToLong(window -> window.overlap(block)).sum());
      output.progress.past.add(block.offset, block.end());
      dropFinished(output);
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
    store.dropIf(output, window -> window == damaged);
    dropFinished(output);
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
        load.output.progress.wasted(tried ? window.length : 0);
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
  private void readAhead(Request request, Output output) {
    long share = table.roomForEachOutputOf(output.app);
    NextRead read = NextRead.after(request.block, output, share);
    DiskQueue queue = hddOf(request.original).queue;
    if (read == null || store.isFull() || !queue.accepts(request.original, read.urgent)) {
      return;
    }
    output.app.space.beingRead(output.app.sharingOutputs);
    Placement room = output.app.space.promise(read.leastBytes, read.wantedBytes);
    if (room.isNowhere()) {
      long now = System.nanoTime();
      shortSince = now - shortAt < SHORTAGE_NANOS ? shortSince : now;
      shortAt = now;
      return;
    }

    Load load = new Load(request.original, output, this, reader, store);
    int length = (int) room.promisedBytes;
    int parts = share < 2L * HddReader.MAX_READ_BYTES ? NextRead.PARTS : 1;
    int step = (int) Math.max(NextRead.MIN_BYTES, (length + parts - 1) / parts);
    for (int at = 0; at < length; at += step) {
      Window window = store.add(output, read.start + at, Math.min(step, length - at), room.volume);
      window.load = load;
      window.owesSeek = at == 0;
      load.windows.add(window);
    }
    output.hasBeenReadAhead = true;
    queue.add(request.original, load);
  }

  @GuardedBy("this")
  private void dropFinished(Output output) {
    store.dropIf(output, output.finishedWindows());
    if (output.sharesRoom && output.progress.isReadThrough()) {
      table.setSharesRoom(output, false);
      output.app.space.outputReadThrough();
    }
  }

  @GuardedBy("this")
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
    if (request.block.length <= MAX_UNQUEUED_BYTES || !queue.accepts(request.original, true)) {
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
