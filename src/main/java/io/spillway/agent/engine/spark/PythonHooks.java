package io.spillway.agent.engine.spark;

import io.spillway.agent.file.NewFile;
import io.spillway.agent.file.Placer;
import io.spillway.protocol.Kind;
import io.spillway.store.Store;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** What Spark's classes call, once they are hooked, when they run Python. */
public final class PythonHooks {
  private static volatile @Nullable PythonTasks tasks;

  private PythonHooks() {}

  public static @Nullable Object beforeTask(Object runner, Object input) throws IOException {
    PythonTasks known;
    synchronized (PythonHooks.class) {
      known =
          tasks != null ? tasks : new PythonTasks(SparkEngine.files().placer, runner.getClass());
      tasks = known;
    }
    known.starting();
    return null;
  }

  /** Called when rows have come from a worker, and before Spark uses them. */
  public static @Nullable Object afterRows() {
    PythonTasks known = tasks;
    try {
      if (known != null) {
        known.requireWholeSpills();
      }
      return null;
    } catch (IOException e) {
      // Spark would take a checked one for a crash of the worker.
      throw new UncheckedIOException(e);
    }
  }

  /** The rows that wait for a Python function's results, when they outgrow their memory. */
  public static @Nullable FileOutputStream openQueue(String path) throws IOException {
    Placer placer = SparkEngine.files().placer;
    File name = new File(path);
    if (!placer.canPlace(name)) {
      return null;
    }
    String stored =
        Store.pathOf(placer.dirs.containerId, "python/" + name.getName(), Store.PRIVATE_GROUP);
    return placer.deletes.open(new NewFile(name, Kind.SPILL, stored, NewFile.Proof.STAMP), 0);
  }
}
