package io.spillway.agent.engine.flink;

import io.spillway.reflect.Reflect;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.Queue;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Where Flink's hybrid shuffle serves several subpartitions as one view, it throws a failed read at
 * the thread that reported it, and the task that waits for the data waits for ever. This keeps the
 * error, wakes that task, and throws the error at it.
 */
public final class SwallowedErrors {
  private static final Map<Object, IOException> BY_VIEW =
      Collections.synchronizedMap(new WeakHashMap<>());
  private static final Queue<Object> TO_WAKE = new ConcurrentLinkedQueue<>();

  /** Spares every buffer a lock until there has been an error. */
  private static volatile boolean any;

  private SwallowedErrors() {}

  /** Stands in for the view's taking of buffers, where a producer has said that it has some. */
  public static Object takeBuffers(Object view) {
    try {
      Reflect.call(view, "cacheBuffer");
    } catch (IOException e) {
      BY_VIEW.put(view, e);
      any = true;
      TO_WAKE.add(view);
    }
    return view;
  }

  public static @Nullable Object beforeTakingBuffers(Object view, @Nullable Object unused)
      throws IOException {
    IOException error = any ? BY_VIEW.get(view) : null;
    if (error != null) {
      throw error;
    }
    return null;
  }

  /** Not done at once, since the view's lock is held then, and the reader takes it second. */
  static void wakeReaders() throws IOException {
    for (Object view; (view = TO_WAKE.poll()) != null; ) {
      Reflect.call(Reflect.field(view, "availabilityListener"), "notifyDataAvailable", view);
    }
  }
}
