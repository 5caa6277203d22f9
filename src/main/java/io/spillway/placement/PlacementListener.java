package io.spillway.placement;

import io.spillway.protocol.Kind;

/** Hears of every decision and byte. It is called under the ledger's lock, so it only counts. */
public interface PlacementListener {
  default void allocated(Kind kind, Reason reason, long files) {}

  default void wrote(Kind kind, Reason reason, long bytes) {}
}
