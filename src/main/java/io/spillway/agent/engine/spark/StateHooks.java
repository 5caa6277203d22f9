package io.spillway.agent.engine.spark;

import io.spillway.agent.file.Database;
import io.spillway.reflect.Reflect;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Places the RocksDB stores of structured streaming. Between two batches a store can be closed, and
 * Spark then loads it again from its checkpoint. That is how it leaves a drive.
 */
public final class StateHooks {
  private static final Map<Object, Placed> STORES = new ConcurrentHashMap<>();

  /** The id of the store that this thread is asking for. */
  private static final ThreadLocal<Object> WANTED = new ThreadLocal<>();

  private static final class Placed {
    final Database database;

    /** The context of the last task that asked for it. */
    volatile WeakReference<Object> task;

    Placed(Database database, @Nullable Object task) {
      this.database = database;
      this.task = new WeakReference<>(task);
    }
  }

  private StateHooks() {}

  public static @Nullable Object beforeStore(Object stores, Object id) throws IOException {
    WANTED.set(id);
    Placed placed = STORES.get(id);
    if (placed == null) {
      return null;
    }
    synchronized (placed) {
      Object last = placed.task.get();
      placed.task = new WeakReference<>(currentTask(id));
      boolean leaving =
          (last == null || (Boolean) Reflect.call(last, "isCompleted"))
              && placed.database.shouldLeave();
      if (leaving) {
        unload(stores, id);
        STORES.remove(id, placed);
      }
    }
    return null;
  }

  public static @Nullable String parentDir(String chosen) throws IOException {
    Object id = WANTED.get();
    WANTED.remove();
    // Only a store that is known by its id can be made to leave again.
    Database database =
        Database.placeInsteadOf(new File(chosen), id != null, SparkEngine.files().placer);
    STORES.values().removeIf(placed -> placed.database.hasEnded());
    if (id != null && database != null && database.isOnFlash()) {
      STORES.put(id, new Placed(database, currentTask(id)));
    }
    return database == null ? null : database.dir.getPath();
  }

  /** From Spark 4.1 on, one call chooses the dir and makes the store's own in it. */
  public static @Nullable File tempDir(Object utils, Object conf, String name) throws IOException {
    String parent = parentDir(System.getProperty("java.io.tmpdir"));
    return parent == null ? null : (File) Reflect.call(utils, "createTempDir", parent, name);
  }

  private static void unload(Object stores, Object id) throws IOException {
    boolean beforeSpark41 = Reflect.hasMethod(stores.getClass(), "unload");
    Reflect.call(stores, beforeSpark41 ? "unload" : "removeFromLoadedProvidersAndClose", id);
  }

  private static @Nullable Object currentTask(Object neighbour) throws IOException {
    return Reflect.call(
        Reflect.classBeside(neighbour.getClass(), "org.apache.spark.TaskContext"), "get");
  }
}
