package io.spillway.placement;

import io.spillway.protocol.Kind;
import io.spillway.protocol.Placement;
import io.spillway.protocol.Reason;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One agent's open leases, by the numbers that it gave them. */
final class Leases {
  /** Beyond this many, the oldest lease ends early, which bounds the memory that an agent takes. */
  static final int MAX_LEASES = 1024;

  /** No writer has more partitions than this, so a larger count would only distort the metrics. */
  private static final long MAX_FILES_PER_LEASE = 1 << 20;

  private final NodeState node;
  private final Container container;
  private final AgentUsage usage;
  private final Estimates estimates;
  private final Map<Integer, Lease> open = new LinkedHashMap<>();

  Leases(NodeState node, Container container, AgentUsage usage, Estimates estimates) {
    this.estimates = estimates;
    this.node = node;
    this.container = container;
    this.usage = usage;
  }

  /** Starts a lease as the policy has decided, unless it found no room. */
  Placement start(int id, @Nullable Decision decision, Kind kind, long hintBytes) {
    if (decision == null) {
      return Placement.NOWHERE;
    }
    add(id, Lease.placed(usage, decision, kind, hintBytes));
    node.listener.allocated(kind, decision.reason, 1);
    return new Placement(decision.volume.index, decision.promiseBytes);
  }

  /**
   * Records written bytes, and returns their lease. An unknown lease is adopted: it began before
   * the NodeManager restarted, or its file was created without asking.
   */
  Lease wrote(int id, Kind kind, Volume volume, long reportedBytes) {
    Lease lease = open.get(id);
    if (lease == null) {
      lease = Lease.adopted(usage, volume, kind, reasonForAdopted(kind, volume));
      if (lease.reason.isObserved() && !kind.isEstimated()) {
        node.listener.allocated(kind, lease.reason, 1);
      }
      add(id, lease);
    }
    long bytes = lease.volume.atMostCapacity(reportedBytes);
    lease.wrote(bytes);
    node.listener.wrote(lease.kind, lease.reason, bytes);
    if (lease.kind.isEstimated() && bytes > 0) {
      estimates.wrote(lease.kind, bytes, lease.volume.flash);
    }
    return lease;
  }

  void rescued(int id, long bytes) {
    Lease lease = open.get(id);
    if (lease != null) {
      lease.rescued(bytes);
    }
  }

  /** Records a lease's last bytes, and ends it. */
  void release(int id, Kind kind, Volume volume, long writtenBytes, long files) {
    Lease lease = wrote(id, kind, volume, writtenBytes);
    open.remove(id);
    lease.end();
    // The first file was counted when the lease began.
    if (files > 1) {
      node.listener.allocated(lease.kind, lease.reason, Math.min(files - 1, MAX_FILES_PER_LEASE));
    }
    if (lease.kind.isEstimated()) {
      return;
    }
    FileProfile profile = container.account.profile();
    lease.teach(profile);
    if (lease.keptBytes() > 0) {
      if (lease.kind == Kind.OUTPUT) {
        usage.finishedOutput(lease.volume);
      }
      double segments = profile.isLasting(lease.kind) ? profile.segments() : 0;
      node.journalOf(container)
          .finished(
              container.account.number,
              lease.kind,
              lease.keptBytes(),
              segments,
              lease.volume.flash);
    }
  }

  void endAll() {
    open.values().forEach(Lease::end);
    open.clear();
    estimates.deleteAll();
  }

  private Reason reasonForAdopted(Kind kind, Volume volume) {
    if (kind.isEstimated()) {
      return node.reasonForUnseen(volume);
    }
    return volume.flash ? Reason.FLASH_HAS_ROOM : node.reasonOnHdd(container, Reason.UNANSWERED);
  }

  private void add(int id, Lease lease) {
    Lease replaced = open.put(id, lease);
    if (replaced == null && open.size() > MAX_LEASES) {
      replaced = open.remove(open.keySet().iterator().next());
    }
    if (replaced != null) {
      replaced.end();
    }
  }
}
