package io.spillway.agent.weave;

import io.spillway.agent.client.Diagnostics;
import io.spillway.protocol.Fault;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Hears from every {@link Bridge} whose hook has failed. */
public final class Guard {
  private static volatile @Nullable Diagnostics diagnostics;

  private Guard() {}

  public static void reportTo(Diagnostics reports) {
    diagnostics = reports;
  }

  /**
   * Returns, so that the engine goes on as stock, unless the hook meant to fail the engine's I/O.
   */
  public static void failed(Throwable cause, String hook) {
    if (cause instanceof UncheckedIOException) {
      throw (UncheckedIOException) cause;
    }
    Diagnostics reports = diagnostics;
    if (reports != null) {
      reports.fault(Fault.HOOK_THREW, hook, cause);
    }
  }
}
