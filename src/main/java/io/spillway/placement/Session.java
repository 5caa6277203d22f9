package io.spillway.placement;

import static com.google.common.base.Preconditions.checkState;
import static io.spillway.protocol.PlacementService.NO_VOLUME;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.spillway.protocol.Extension;
import io.spillway.protocol.Fault;
import io.spillway.protocol.Kind;
import io.spillway.protocol.MoveOrder;
import io.spillway.protocol.Placement;
import io.spillway.protocol.PlacementService;
import io.spillway.protocol.Reason;
import io.spillway.protocol.WrittenBytes;
import org.jspecify.annotations.Nullable;

/**
 * The ledger as one agent sees it. The agent's leases end when the session is closed or its
 * container ends, and from then on every call throws {@link IllegalStateException}.
 */
public final class Session implements PlacementService, AutoCloseable {
  /** No honest agent saves up more faults than this, so more would only distort the metrics. */
  private static final long MAX_FAULTS_PER_REPORT = 1 << 20;

  public final String appId;
  public final String user;

  private final Object lock;
  private final String containerId;
  private final PlacementListener listener;

  @GuardedBy("lock")
  private final NodeState node;

  @GuardedBy("lock")
  private final Container container;

  @GuardedBy("lock")
  private final AgentUsage usage;

  @GuardedBy("lock")
  private final Leases leases;

  @GuardedBy("lock")
  private final Estimates estimates;

  @GuardedBy("lock")
  private boolean closed;

  /** Takes the ledger's lock, which the caller holds. */
  Session(Object lock, NodeState node, String containerId, Container container) {
    this.lock = lock;
    this.node = node;
    this.containerId = containerId;
    this.container = container;
    listener = node.listener;
    usage = new AgentUsage(node, container.account);
    estimates = new Estimates(node, container);
    leases = new Leases(node, container, usage, estimates);
    appId = container.account.id;
    user = container.account.user;
    container.account.moves().agentCame();
  }

  @Override
  public Placement place(int lease, Kind kind, long hintBytes, long candidates, int homeVolume) {
    synchronized (lock) {
      checkOpenAndMarkActive();
      Request request = new Request(container, kind, hintBytes, candidates, homeVolume);
      return leases.start(lease, node.place(request), kind, hintBytes);
    }
  }

  @Override
  public Placement placeAgain(int lease, Kind kind, long sizeBytes, long candidates) {
    synchronized (lock) {
      checkOpenAndMarkActive();
      Request request = new Request(container, kind, sizeBytes, candidates, NO_VOLUME);
      Reason reason = node.reasonOnHdd(container, Reason.OUTGREW_FLASH);
      Decision decision = node.policy.onHdd(request, reason, node.now());
      // The size so far is not the writer's hint, so it must not be learnt as one.
      return leases.start(lease, decision, kind, 0);
    }
  }

  @Override
  public Extension extend(int lease, Kind kind, int volume, long writtenBytes, long neededBytes) {
    synchronized (lock) {
      checkOpenAndMarkActive();
      Lease growing = leases.wrote(lease, kind, node.volumes.get(volume), writtenBytes);
      return new Extension(node.extend(container.account, growing, neededBytes));
    }
  }

  @Override
  public void wrote(int lease, Kind kind, int volume, long writtenBytes) {
    synchronized (lock) {
      checkOpen();
      if (kind != Kind.UNKNOWN) {
        node.markActive(container);
      }
      leases.wrote(lease, kind, node.volumes.get(volume), writtenBytes);
    }
  }

  @Override
  public void release(int lease, Kind kind, int volume, long writtenBytes, long files) {
    synchronized (lock) {
      checkOpenAndMarkActive();
      leases.release(lease, kind, node.volumes.get(volume), writtenBytes, files);
    }
  }

  @Override
  public void rescued(int lease, Kind kind, int volume, long sizeBytes) {
    synchronized (lock) {
      checkOpen();
      Volume from = node.volumes.get(volume);
      // The file's new lease reports these bytes again.
      usage.rescuedFrom(from, kind, sizeBytes);
      leases.rescued(lease, sizeBytes);
      listener.rescued(from.atMostCapacity(sizeBytes));
    }
  }

  @Override
  public void freed(Kind kind, int volume, long sizeBytes) {
    synchronized (lock) {
      checkOpen();
      usage.deleted(node.volumes.get(volume), kind, sizeBytes);
      if (kind.isEstimated()) {
        estimates.deleted(kind, sizeBytes);
      } else {
        node.journalOf(container).deleted(container.account.number, kind, sizeBytes);
      }
      if (kind == Kind.SPILL) {
        container.account.profile().deletedSpill();
      }
    }
  }

  @Override
  public void promoted(int volume, long sizeBytes) {
    synchronized (lock) {
      checkOpen();
      usage.promoted(node.volumes.get(volume), sizeBytes);
      usage.finishedOutput(node.volumes.get(volume));
      node.journalOf(container).promoted(container.account.number, sizeBytes);
    }
  }

  @Override
  public MoveOrder poll(boolean busy, boolean knowsLastUse) {
    synchronized (lock) {
      checkOpen();
      if (busy) {
        node.markActive(container);
      }
      // An agent that knows last use moves its own files. Of the others, a few move for them all.
      return knowsLastUse || container.account.moves().elect(this)
          ? node.movePolicy.order(container.account, knowsLastUse, node.now())
          : MoveOrder.NONE;
    }
  }

  @Override
  public Placement placeMove(long sizeBytes, long candidates) {
    synchronized (lock) {
      checkOpen();
      Request request = new Request(container, Kind.OUTPUT, sizeBytes, candidates, NO_VOLUME);
      Decision decision = node.policy.onHdd(request, Reason.KEPT_ON_HDD, node.now());
      if (decision == null) {
        return Placement.NOWHERE;
      }
      node.movePolicy.starting(
          container.account, decision.volume.atMostCapacity(sizeBytes), node.now());
      return new Placement(decision.volume.index, 0);
    }
  }

  @Override
  public void moved(int fromVolume, int toVolume, long sizeBytes) {
    synchronized (lock) {
      checkOpen();
      Volume from = node.volumes.get(fromVolume);
      container.account.heldOn(from).remove(sizeBytes);
      container.account.moves().moved(from.atMostCapacity(sizeBytes), node.now());
      // Only a promise gives an agent flash. Any destination but a hard disk is left for a scan.
      if (toVolume != NO_VOLUME && !node.volumes.get(toVolume).flash) {
        container.account.heldOn(node.volumes.get(toVolume)).add(from.atMostCapacity(sizeBytes));
      }
      listener.moved(from.atMostCapacity(sizeBytes));
    }
  }

  @Override
  public void fault(Fault fault, long times) {
    synchronized (lock) {
      checkOpen();
    }
    // The listener may write to the log, so it is called outside the lock.
    listener.fault(fault, Math.min(times, MAX_FAULTS_PER_REPORT), containerId);
  }

  @Override
  public WrittenBytes takeWritten() {
    WrittenBytes taken = new WrittenBytes();
    for (Reason reason : Reason.values()) {
      taken.add(reason, takeWritten(reason));
    }
    return taken;
  }

  /** Any one reason for which the agent has written since it last asked, or null. */
  public @Nullable Reason untoldReason() {
    synchronized (lock) {
      checkOpen();
      return Iterables.getFirst(usage.untold.reasons(), null);
    }
  }

  /** The part of {@link #takeWritten()} that has this reason. */
  public long takeWritten(Reason reason) {
    synchronized (lock) {
      checkOpen();
      long bytes = usage.untold.of(reason);
      usage.untold.reasons().remove(reason);
      return bytes;
    }
  }

  public boolean isClosed() {
    synchronized (lock) {
      return closed;
    }
  }

  @Override
  public void close() {
    synchronized (lock) {
      if (closed) {
        return;
      }
      closed = true;
      container.remove(this);
      leases.endAll();
      usage.agentLeft();
      container.account.moves().agentLeft(this);
    }
  }

  @GuardedBy("lock")
  private void checkOpenAndMarkActive() {
    checkOpen();
    node.markActive(container);
  }

  @GuardedBy("lock")
  private void checkOpen() {
    checkState(!closed, "the container has ended");
  }
}
