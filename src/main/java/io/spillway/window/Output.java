package io.spillway.window;

import io.spillway.fetch.Block;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One version of an output that is being read, and its windows. The planner guards it. */
final class Output {
  final App app;
  final Original.Version version;
  final Progress progress;

  /** In no order. None overlaps another. */
  final List<Window> windows = new ArrayList<>(2);

  /** How many outputs its application had when it was first fetched. */
  final int serial;

  long fetchedAt;
  boolean hasBeenReadAhead;

  /** Whether it is among the outputs that share the room for windows. */
  boolean sharesRoom;

  Output(App app, Original.Version version) {
    this.app = app;
    this.version = version;
    serial = app.outputs.size();
    progress = new Progress(version.sizeBytes);
  }

  /** Records that a block is asked for, before anything is read for it. */
  void asked(Block block, long now) {
    boolean isNew = version.changedAtMicros > app.knownSinceMicros;
    if (isNew && progress.isUntouched()) {
      app.stageStart.firstFetch((double) block.offset / version.sizeBytes, now);
    }
    fetchedAt = now;
    progress.fetched(block, windowAt(block.offset) != null);
    if (isNew && app.stageStart.isSeen(now)) {
      progress.stageHasBegun();
    }
  }

  /** The windows that hold the block, in order, or none unless they hold all of it. */
  List<Window> windowsOf(Block block) {
    List<Window> holding = new ArrayList<>(2);
    for (long at = block.offset; at < block.end(); ) {
      Window next = windowAt(at);
      if (next == null) {
        return new ArrayList<>();
      }
      holding.add(next);
      at = next.end();
    }
    return holding;
  }

  /** The first byte from this one on that is in a gap: neither in a window nor past. */
  long nextGap(long offset) {
    long at = progress.past.skip(offset);
    for (Window there; (there = windowAt(at)) != null; ) {
      at = progress.past.skip(there.end());
    }
    return at;
  }

  long startOfGapAt(long offset) {
    long start = progress.past.lastEndUpTo(offset);
    for (Window window : windows) {
      start = window.end() <= offset ? Math.max(start, window.end()) : start;
    }
    return start;
  }

  long endOfGapAt(long offset) {
    long end = Math.min(version.sizeBytes, progress.past.nextStartFrom(offset));
    for (Window window : windows) {
      end = window.start >= offset ? Math.min(end, window.start) : end;
    }
    return end;
  }

  /** How much more may be read ahead of the readers. */
  long riskableBytes() {
    long bytes = progress.riskableBytes();
    for (Window window : windows) {
      bytes -= window.unfetchedBytes();
    }
    return Math.max(0, bytes);
  }

  /** Records a fetch in each window, whether or not it is served from them. */
  void markFetched(Block block) {
    for (Window window : windows) {
      window.fetched(block);
      if (window.end() > block.offset) {
        window.neededAtBytes = progress.fetchedBytes();
      }
    }
  }

  /** Lets go of a window, whose bytes this reading will not read ahead again. */
  void drop(Window window) {
    windows.remove(window);
    progress.past.add(window.start, window.end());
    window.dropped = true;
  }

  /** Picks the windows that are used up, and those that the readers have left far behind. */
  Predicate<Window> finishedWindows() {
    long heldBytes = 0;
    for (Window window : windows) {
      heldBytes += window.length;
    }
    // Reducers that run together fetch about as much as their windows hold before all have come.
    long leftBefore = progress.fetchedBytes() - 2 * heldBytes;
    return window ->
        window.readers == 0 && (window.isUsedUp() || window.neededAtBytes < leftBefore);
  }

  private @Nullable Window windowAt(long offset) {
    for (Window window : windows) {
      if (window.start <= offset && offset < window.end()) {
        return window;
      }
    }
    return null;
  }
}
