package io.spillway.window;

import static java.util.Objects.requireNonNull;

import io.spillway.metrics.Event;
import io.spillway.metrics.Metrics;
import io.spillway.settings.LocalDir;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** The windows on all drives, from the promise of their room to the delete of their files. */
final class WindowStore {
  /** With the outputs' own state, this many take about 60 MB of heap. */
  private static final int MAX_WINDOWS = 1 << 18;

  private final Map<Integer, WindowFiles> drives = new HashMap<>();
  private final Metrics metrics;

  /** A delete waits for a hung drive, which nothing that serves a fetch may do. */
  private final Executor deleter;

  private final AtomicInteger windows = new AtomicInteger();

  WindowStore(List<LocalDir> dirs, Metrics metrics, Executor deleter) {
    this.metrics = metrics;
    this.deleter = deleter;
    for (int volume = 0; volume < dirs.size(); volume++) {
      if (dirs.get(volume).flash) {
        drives.put(volume, new WindowFiles(Paths.get(dirs.get(volume).path)));
      }
    }
  }

  WindowFiles on(int volume) {
    return requireNonNull(drives.get(volume));
  }

  boolean isFull() {
    return windows.get() >= MAX_WINDOWS;
  }

  /** Adds a window, whose room has been promised, to an output. */
  Window add(Output output, long start, int length, int volume) {
    Window window = new Window(start, length, volume);
    window.neededAtBytes = output.progress.fetchedBytes();
    output.windows.add(window);
    windows.incrementAndGet();
    return window;
  }

  /** Takes windows from their output. Those that are not loaded yet are freed by their load. */
  void dropIf(Output output, Predicate<Window> test) {
    for (int at = output.windows.size() - 1; at >= 0; at--) {
      Window window = output.windows.get(at);
      if (test.test(window)) {
        output.drop(window);
        if (window.load == null) {
          free(output, window);
        }
      }
    }
  }

  /** Ends a window that has a file. */
  void free(Output output, Window window) {
    wasted(output, window.unfetchedBytes());
    deleter.execute(() -> {
      on(window.volume).delete(window.id);
      output.app.space.freed(window.volume, window.length);
      windows.decrementAndGet();
    });
  }

  /** Ends a window that never had one. */
  void cancel(Output output, Window window) {
    output.drop(window);
    output.app.space.cancel(window.volume, window.length);
    windows.decrementAndGet();
  }

  void wasted(Output output, long bytes) {
    output.progress.wasted(bytes);
    metrics.count(Event.WINDOW_WASTED_BYTES, bytes);
  }
}
