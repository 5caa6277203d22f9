package io.spillway.window;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.fetch.MemoryBudget;
import io.spillway.placement.Ledger;
import io.spillway.placement.WindowSpace;
import io.spillway.protocol.PlacementService;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The outputs that are being read, in bounded memory. The planner guards it. */
final class OutputTable {
  /** Beyond this many outputs only an application under its equal share of them can add one. */
  private static final int MAX_OUTPUTS = 1 << 17;

  /** For the copies of blocks that are on their way to readers. One application may take half. */
  private static final long MEMORY_BYTES = 32 << 20;

  /** An output without windows leaves its room to others once it has gone unread for this long. */
  private static final long SHARING_NANOS = SECONDS.toNanos(60);

  /** Windows last from one wave of reducers to the next, unless that is later than this. */
  private static final long WINDOW_NANOS = MINUTES.toNanos(15);

  private static final long OUTPUT_NANOS = MINUTES.toNanos(60);

  private final Ledger ledger;
  private final WindowStore store;
  private final MemoryBudget memory = new MemoryBudget(MEMORY_BYTES);
  private final Map<String, App> apps = new HashMap<>();
  private final long startedAtMicros = MILLISECONDS.toMicros(System.currentTimeMillis());
  private int outputs;
  private int sharingOutputs;
  private int sharingApps;

  OutputTable(Ledger ledger, WindowStore store) {
    this.ledger = ledger;
    this.store = store;
  }

  /** Returns null if the application is not served, or no more outputs can be followed. */
  @Nullable Output find(Original original, Original.Version version) {
    App app = apps.computeIfAbsent(original.appId, id -> open(original));
    if (app == null) {
      return null;
    }
    long key = version.inode * PlacementService.MAX_VOLUMES + original.volume;
    Output output = app.outputs.get(key);
    if (output != null && output.version.isSameAs(version)) {
      return output;
    }
    if (output != null) {
      app.outputs.remove(key);
      forget(output);
    } else if (!makeRoomIn(app)) {
      return null;
    }
    output = new Output(app, version);
    app.outputs.put(key, output);
    outputs++;
    return output;
  }

  void setSharesRoom(Output output, boolean shares) {
    if (output.sharesRoom != shares) {
      App app = output.app;
      output.sharesRoom = shares;
      sharingApps -= Integer.signum(app.sharingOutputs);
      app.sharingOutputs += shares ? 1 : -1;
      sharingOutputs += shares ? 1 : -1;
      sharingApps += Integer.signum(app.sharingOutputs);
    }
  }

  /** The room for each of an application's outputs. One with few is not crowded out by others. */
  long roomForEachOutputOf(App app) {
    long shares = Math.min(sharingOutputs, (long) sharingApps * app.sharingOutputs);
    // Or the first outputs to be fetched would leave nothing for the rest.
    long expected = Math.max(0, app.space.unreadOutputs() - app.sharingOutputs);
    return app.space.roomBytes() / Math.max(1, shares + expected);
  }

  /** Drops the windows that have gone unused since this time, or that the test picks. */
  void sweep(long now, long unusedSince, Predicate<Window> isLost) {
    for (Iterator<App> all = apps.values().iterator(); all.hasNext(); ) {
      App app = all.next();
      boolean ended = app.space.hasEnded();
      for (Iterator<Output> each = app.outputs.values().iterator(); each.hasNext(); ) {
        Output output = each.next();
        long idle = now - output.fetchedAt;
        if (ended || idle > OUTPUT_NANOS) {
          each.remove();
          forget(output);
          continue;
        }
        boolean unused = idle > WINDOW_NANOS || output.fetchedAt - unusedSince < 0;
        store.dropIf(output, unused ? window -> true : isLost);
        if (idle > SHARING_NANOS && output.windows.isEmpty()) {
          setSharesRoom(output, false);
        }
      }
      if (ended) {
        all.remove();
      }
    }
  }

  private @Nullable App open(Original original) {
    WindowSpace space = ledger.windowSpaceOf(original.appId, original.user);
    return space == null ? null : new App(space, memory.part(MEMORY_BYTES / 2), startedAtMicros);
  }

  private boolean makeRoomIn(App app) {
    boolean underShare = app.outputs.size() < MAX_OUTPUTS / apps.size();
    if (outputs < (underShare ? 2 * MAX_OUTPUTS : MAX_OUTPUTS)) {
      return true;
    }
    Iterator<Output> own = app.outputs.values().iterator();
    Output eldest = own.hasNext() ? own.next() : null;
    if (eldest == null || eldest.sharesRoom) {
      return false;
    }
    own.remove();
    forget(eldest);
    return true;
  }

  private void forget(Output output) {
    store.dropIf(output, window -> true);
    setSharesRoom(output, false);
    output.app.knownSinceMicros =
        Math.max(output.app.knownSinceMicros, output.version.changedAtMicros);
    outputs--;
  }
}
