package io.spillway.agent.client;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Clean-up whose failure must not replace the outcome that the task is waiting for. */
public final class Quietly {
  private Quietly() {}

  public static void close(@Nullable Closeable closeable) {
    try {
      if (closeable != null) {
        closeable.close();
      }
    } catch (IOException e) {
      // Nothing that it held is needed any more.
    }
  }
}
