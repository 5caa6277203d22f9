package io.spillway.placement;

import io.spillway.protocol.Fault;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Reason;

/**
 * Hears of every decision and every byte. Except for {@link #fault}, it is called under the
 * ledger's lock, so it must only count.
 */
public interface PlacementListener {
  default void allocated(Kind kind, Reason reason, long files) {}

  default void wrote(Kind kind, Reason reason, long bytes) {}

  /** An open file of this size was moved to a hard disk. */
  default void rescued(long bytes) {}

  /** A finished output of this size was moved to a hard disk. */
  default void moved(long bytes) {}

  default void fault(Fault fault, long times, String containerId) {}
}
