package io.spillway.window;

import io.spillway.fetch.Block;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One version of an output that is being read, and its windows. The planner guards it. */
final class Output {
  final App app;
  final Original.Version version;
  final ReadOrder order;
  final List<Window> windows = new ArrayList<>(2);
  long fetchedAt;

  /** Whether it is among the outputs that share the room for windows. */
  boolean sharesRoom;

  /** Whether a read of it went to its disk, so that the page cache is of no use to the next. */
  volatile boolean uncached;

  Output(App app, Original.Version version) {
    this.app = app;
    this.version = version;
    order = new ReadOrder(version.sizeBytes);
  }

  @Nullable Window windowAt(long offset) {
    for (Window window : windows) {
      if (window.start <= offset && offset < window.end()) {
        return window;
      }
    }
    return null;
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

  /** Where the next read ahead starts. An earlier run may have left windows there. */
  long frontier() {
    for (Window there; (there = windowAt(order.frontier())) != null; ) {
      order.advanceTo(there.end());
    }
    return order.frontier();
  }

  /** How much more may be read ahead of the readers. */
  long riskableBytes() {
    long bytes = order.riskableBytes();
    for (Window window : windows) {
      bytes -= window.unfetchedBytes();
    }
    return Math.max(0, bytes);
  }

  /** Records a fetch in each window, whether or not it is served from them. */
  void markFetched(Block block) {
    for (Window window : windows) {
      window.fetched(block);
      if (window.overlap(block) > 0 || window.end() > order.runEnd()) {
        window.neededAtBytes = order.fetchedBytes();
      }
    }
  }

  /** Whether the window is used up, or the readers have gone past it and left some of it. */
  boolean isDoneWith(Window window) {
    long since = order.fetchedBytes() - window.neededAtBytes;
    return window.readers == 0
        && (window.isUsedUp() || since > window.length + 2 * order.spreadBytes());
  }
}
