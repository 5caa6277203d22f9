package io.spillway.window;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.spillway.fetch.Block;
import io.spillway.fetch.BlockSource;
import io.spillway.fetch.Copy;
import io.spillway.metrics.Event;
import io.spillway.metrics.Metrics;
import io.spillway.placement.Health;
import io.spillway.placement.Ledger;
import io.spillway.placement.VolumeStatus;
import io.spillway.settings.LocalDir;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NotLinkException;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Serves the blocks of outputs on hard disks from windows on flash, which it fills with large
 * reads. A window is only a cache: whatever goes wrong, the reader is told to read the original.
 */
public final class ReadAhead implements BlockSource, AutoCloseable {
  /** The dir, in each flash dir, that holds the windows. Only the NodeManager can enter it. */
  public static final String DIR = "spillway-windows";

  public static final long SWEEP_MILLIS = 1000;

  /** Far under the engines' own timeouts, which are two and three minutes. */
  private static final long MAX_WAIT_NANOS = SECONDS.toNanos(20);

  private static final int MAX_WAITING_FETCHES = 1 << 14;
  private static final int MAX_REMEMBERED = 2048;

  private final List<LocalDir> dirs;
  private final Ledger ledger;
  private final Metrics metrics;

  private final Map<Integer, Hdd> hdds = new HashMap<>();
  private final Lane deleter;
  private final WindowStore store;
  private final Planner planner;
  private final Set<Request> unanswered = ConcurrentHashMap.newKeySet();

  /** The names that were lately found to lead to flash, so that their fetches cost no look. */
  private final Cache<String, Boolean> onFlash =
      CacheBuilder.newBuilder()
          .maximumSize(MAX_REMEMBERED)
          .expireAfterWrite(Duration.ofMillis(SWEEP_MILLIS))
          .build();

  private volatile boolean closed;

  public ReadAhead(List<LocalDir> dirs, Ledger ledger, Metrics metrics) {
    this.dirs = dirs;
    this.ledger = ledger;
    this.metrics = metrics;

    // A node without flash only observes.
    closed = dirs.stream().noneMatch(dir -> dir.flash);
    for (int volume = 0; volume < dirs.size(); volume++) {
      if (!dirs.get(volume).flash) {
        hdds.put(volume, new Hdd(volume, this::failed));
      }
    }
    deleter = new Lane("delete", 1, this::failed);
    store = new WindowStore(dirs, metrics, deleter);
    planner = new Planner(hdds, ledger, store, this::serve, metrics);
  }

  /** Takes a block by the name under which a shuffle service has found it. */
  @Override
  public @Nullable Fetch prepare(Block block) {
    AppPath name =
        closed || onFlash.getIfPresent(block.path) != null ? null : AppPath.of(block.path, dirs);
    if (name == null) {
      return null;
    }

    AppPath stored = name;
    try {
      stored = AppPath.of(Files.readSymbolicLink(Paths.get(block.path)).toString(), dirs);
    } catch (NotLinkException e) {
      // The bytes lie at their name.
    } catch (IOException | InvalidPathException e) {
      return null;
    }
    if (stored != null && dirs.get(stored.volume).flash) {
      onFlash.put(block.path, true);
    }
    return stored == null || !stored.isOfSameApplicationAs(name)
        ? null
        : prepare(
            name.appId,
            name.user,
            stored.volume,
            new Block(stored.rest, block.offset, block.length));
  }

  /** Takes a block by its path in the application's dir on a volume. */
  public @Nullable Fetch prepare(String appId, String user, int volume, Block block) {
    ledger.outputRead(appId);
    Original original = Original.of(appId, user, volume, dirs.get(volume), block.path);
    if (closed || original == null || block.offset < 0 || block.length <= 0) {
      return null;
    }
    return receiver -> start(new Request(original, block, receiver, unanswered));
  }

  @Override
  public void failed(Throwable cause) {
    if (!closed) {
      metrics.failed("read ahead of a fetch", cause);
    }
  }

  /** Ends the waits that have lasted too long, and drops the windows that nobody needs. */
  public void sweep() {
    long now = System.nanoTime();
    Set<String> reading = new HashSet<>();
    for (Request request : unanswered) {
      reading.add(request.original.appId);
      if (now - request.startedAt > MAX_WAIT_NANOS) {
        request.decline();
      }
    }
    // Reducers that wait for a hard disk fetch nothing else, and their output must not seem cold.
    reading.forEach(ledger::outputRead);
    hdds.values().forEach(hdd -> hdd.queue.getPastStuckJobs());
    List<VolumeStatus> volumes = ledger.status();
    planner.sweep(volume -> {
      VolumeStatus drive = volumes.get(volume);
      return drive.draining || !(drive.health.isReadable() || drive.health == Health.SILENT);
    });
  }

  /** Deletes what earlier NodeManagers and faults have left on a drive. It waits if that hangs. */
  public void tidy(int flashVolume) {
    if (closed) {
      store.on(flashVolume).deleteAll();
    } else {
      store.on(flashVolume).deleteOldDirs();
    }
  }

  /** After this, {@link #tidy} deletes every window. */
  @Override
  public void close() {
    closed = true;
    unanswered.forEach(Request::decline);
    hdds.values().forEach(Hdd::close);
    deleter.close();
  }

  private void start(Request request) {
    Lane lane = requireNonNull(hdds.get(request.original.volume)).fetches;
    if (closed || lane.isStuck() || unanswered.size() > MAX_WAITING_FETCHES) {
      request.decline();
    } else {
      lane.execute(() -> plan(request));
    }
  }

  private void plan(Request request) {
    try {
      if (planner.plan(request, request.original.version())) {
        serve(request);
      }
    } catch (IOException e) {
      request.decline();
    }
  }

  private void serve(Request request) {
    Output output = requireNonNull(request.output);
    Copy copy =
        request.isAnswered() ? null : output.app.memory.allocate((int) request.block.length);
    boolean served = false;
    Window reading = null;
    try {
      if (copy != null) {
        for (Window window : request.windows) {
          reading = window;
          store.on(window.volume).read(window, request.block, copy.bytes);
        }
        reading = null;
        // The output may have been deleted or written again while the fetch waited.
        served = request.original.version().isSameAs(output.version) && request.answer(copy);
      }
    } catch (IOException e) {
      // The reader gets the original.
    } finally {
      if (served) {
        metrics.count(Event.WINDOW_SERVED_BYTES, request.block.length);
      } else if (copy != null) {
        copy.release();
      }
      planner.finish(request, served, reading);
    }
  }
}
