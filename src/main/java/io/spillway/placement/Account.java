package io.spillway.placement;

import io.spillway.protocol.Kind;
import java.util.EnumMap;
import java.util.Map;

/** The ledger's account of one application. The ledger's lock guards it. */
final class Account {
  /** What the application holds on each flash volume. */
  final long[] heldBytes;

  final long[] writtenSinceScanBegan;
  private final Map<Kind, SizeHistory> sizes = new EnumMap<>(Kind.class);

  long promisedFlashBytes;
  int liveContainers;
  boolean hasFailedHere;

  Account(int volumes) {
    heldBytes = new long[volumes];
    writtenSinceScanBegan = new long[volumes];
  }

  SizeHistory sizes(Kind kind) {
    return sizes.computeIfAbsent(kind, unused -> new SizeHistory());
  }
}
