package io.spillway.placement;

import com.google.common.math.LongMath;
import io.spillway.protocol.Kind;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;

/**
 * Journals one agent's estimated bytes as they are reported, since their leases can last for weeks.
 * They all go with their container.
 */
final class Estimates {
  private final NodeState node;
  private final Container container;
  private final Map<Kind, Long> heldBytes = new EnumMap<>(Kind.class);

  Estimates(NodeState node, Container container) {
    this.node = node;
    this.container = container;
  }

  void wrote(Kind kind, long bytes, boolean flash) {
    heldBytes.merge(kind, bytes, LongMath::saturatedAdd);
    node.journalOf(container).finished(container.account.number, journalled(kind), bytes, 0, flash);
  }

  void deleted(Kind kind, long bytes) {
    long believed = Math.min(bytes, heldBytes.getOrDefault(kind, 0L));
    if (believed > 0) {
      heldBytes.merge(kind, -believed, Long::sum);
      node.journalOf(container).deleted(container.account.number, journalled(kind), believed);
    }
  }

  void deleteAll() {
    EnumSet.allOf(Kind.class).forEach(kind -> deleted(kind, Long.MAX_VALUE));
  }

  /** No drive would take a work dir that is kept on the hard disks. */
  private Kind journalled(Kind kind) {
    return kind == Kind.SCRATCH && container.keepsWorkDirOnHdd() ? Kind.UNKNOWN : kind;
  }
}
