package io.spillway.testing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Lets a job stop at a chosen point, in any process, until the test has acted. */
public final class Signals implements AutoCloseable {
  public final Path dir;
  private final Map<String, Action> actions = new ConcurrentHashMap<>();
  private final Map<String, BooleanSupplier> held = new ConcurrentHashMap<>();
  private final Thread thread = new Thread(this::serve, "signals");
  private volatile Throwable failure;
  private volatile boolean closed;

  /** What the test does while the job waits. */
  public interface Action {
    void run() throws Exception;
  }

  public Signals(Path home) throws IOException {
    dir = Files.createTempDirectory(home, "signals");
    thread.start();
  }

  /** Acts on the signals with this name, or with this name and a dot before more. */
  public Signals on(String name, Action action) {
    actions.put(name, action);
    return this;
  }

  /** Holds this many signals of this name until the last has come, and then acts once. */
  public Signals onAll(String name, int count, Action action) {
    AtomicBoolean done = new AtomicBoolean();
    held.put(
        name,
        () ->
            !done.get()
                && dir.toFile()
                        .list((unused, file) ->
                            file.startsWith(name + ".") && file.endsWith(".waiting"))
                        .length
                    < count);
    return on(
        name,
        () -> {
          if (!done.getAndSet(true)) {
            action.run();
          }
        });
  }

  /** Called by the job. Each name stops it once, however often a task is retried. */
  public static void send(String dir, String name) {
    try {
      if (!new File(dir, name + ".sent").createNewFile()) {
        return;
      }
      File waiting = new File(dir, name + ".waiting");
      waiting.createNewFile();
      while (waiting.exists()) {
        Thread.sleep(10);
      }
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    closed = true;
    Uninterruptibles.joinUninterruptibly(thread);
    if (failure != null) {
      throw new AssertionError("While the job waited: " + failure, failure);
    }
  }

  private void serve() {
    while (!closed) {
      for (File waiting : dir.toFile().listFiles((unused, name) -> name.endsWith(".waiting"))) {
        String name = waiting.getName().substring(0, waiting.getName().indexOf('.'));
        if (held.getOrDefault(name, () -> false).getAsBoolean()) {
          continue;
        }
        try {
          actions.getOrDefault(name, () -> {}).run();
        } catch (Throwable e) {
          failure = e;
        }
        waiting.delete();
      }
      LockSupport.parkNanos(MILLISECONDS.toNanos(10));
    }
  }
}
