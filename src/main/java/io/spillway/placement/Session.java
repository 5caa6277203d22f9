package io.spillway.placement;

import io.spillway.protocol.Grant;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One agent's leases. They end with it, or with its container. */
public final class Session implements AutoCloseable {
  /** Beyond this, the oldest lease ends early. */
  static final int MAX_LEASES = 1024;

  private final Ledger ledger;
  private final Container container;
  private final Account account;
  private final AgentUsage usage;
  private final Map<Integer, Lease> leases = new LinkedHashMap<>();
  private boolean closed;

  Session(Ledger ledger, Container container) {
    this.ledger = ledger;
    this.container = container;
    account = container.account;
    usage = new AgentUsage(ledger, account);
  }

  /** Enters one of the agent's messages, and returns the answer if its verb has one. */
  public @Nullable Grant enter(Message message) {
    synchronized (ledger) {
      if (closed) {
        throw new IllegalStateException("the container has ended");
      }
      switch (message.verb) {
        case PLACE:
        case PLACE_AGAIN:
          return place(message);
        case EXTEND:
          return extend(progress(message), message);
        case POLL:
          return poll(message);
        case MOVE:
          return move(message);
        default:
          note(message);
          return null;
      }
    }
  }

  public boolean isClosed() {
    synchronized (ledger) {
      return closed;
    }
  }

  @Override
  public void close() {
    synchronized (ledger) {
      closed = true;
      container.sessions.remove(this);
      leases.values().forEach(this::abandon);
      leases.clear();
      usage.agentLeft();
      account.mover = account.mover == this ? null : account.mover;
    }
  }

  private void note(Message message) {
    switch (message.verb) {
      case WROTE:
        progress(message);
        break;
      case RELEASE:
        release(progress(message), message);
        break;
      case FREED:
        usage.deleted(volumeOf(message), message.kind, message.amount);
        journal().deleted(account.number, message.kind, message.amount);
        if (message.kind == Kind.SPILL) {
          account.deletedSpill();
        }
        break;
      case RESCUED:
        // Its new lease reports these bytes again.
        usage.deleted(volumeOf(message), message.kind, message.amount);
        Lease old = leases.get(message.lease);
        if (old != null) {
          old.rescuedBytes = Math.min(old.writtenBytes, old.rescuedBytes + message.amount);
        }
        break;
      case PROMOTED:
        usage.promoted(volumeOf(message), message.amount);
        journal().promoted(account.number, message.amount);
        break;
      case MOVED:
        usage.moved(volumeOf(message), message.amount);
        break;
      default:
    }
  }

  private Grant place(Message message) {
    markActive();
    Request request = request(message, message.amount);
    boolean first = message.verb == Message.Verb.PLACE;
    Decision placement =
        first
            ? ledger.place(request)
            : ledger.policy.onHdd(request, Reason.OUTGREW_FLASH, ledger.now());
    if (placement == null) {
      return Grant.NONE;
    }
    long hint = first ? message.amount : 0;
    Lease lease = new Lease(usage, placement.volume, message.kind, placement.reason, hint);
    lease.typical = true;
    lease.promise(placement.promiseBytes);
    add(message.lease, lease);
    ledger.listener.allocated(message.kind, placement.reason, 1);
    return new Grant(placement.volume.index, placement.promiseBytes);
  }

  private Grant extend(Lease lease, Message message) {
    long now = ledger.now();
    long granted =
        ledger.policy.extend(
            request(message, 0), lease.volume, lease.writtenBytes, message.amount, now);
    lease.promise(granted);
    if (granted == 0) {
      lease.typical = false;
      lease.volume.markTight(now);
    }
    return new Grant(lease.volume.index, granted);
  }

  private Grant poll(Message message) {
    if (message.amount > 0) {
      markActive();
    }
    boolean knowsUse = message.kind == Kind.OUTPUT;
    if (!knowsUse && account.mover == null) {
      account.mover = this;
    }
    return knowsUse || account.mover == this
        ? ledger.movePolicy.order(account, knowsUse, ledger.now())
        : Grant.NONE;
  }

  private Grant move(Message message) {
    Decision placement =
        ledger.policy.onHdd(request(message, message.amount), Reason.KEPT_ON_HDD, ledger.now());
    if (placement == null) {
      return Grant.NONE;
    }
    usage.added(placement.volume, message.amount);
    return new Grant(placement.volume.index, message.amount);
  }

  // A lease may be new to us: it predates a restart, or its file was made without an allocation.
  private Lease progress(Message message) {
    markActive();
    Lease lease = leases.get(message.lease);
    if (lease == null) {
      Volume volume = volumeOf(message);
      lease = new Lease(usage, volume, message.kind, reasonUnasked(volume), 0);
      if (lease.reason == Reason.OBSERVED) {
        ledger.listener.allocated(lease.kind, lease.reason, 1);
      }
      add(message.lease, lease);
    }
    long written = Math.min(message.written, lease.volume.reading.capacityBytes);
    lease.wrote(written);
    ledger.listener.wrote(lease.kind, lease.reason, written);
    return lease;
  }

  private Reason reasonUnasked(Volume volume) {
    if (volume.flash) {
      return Reason.FLASH_HAS_ROOM;
    }
    if (container.role == Role.APPLICATION_MASTER) {
      return Reason.KEPT_ON_HDD;
    }
    return ledger.hasFlash() ? Reason.UNANSWERED : Reason.OBSERVED;
  }

  private void release(Lease lease, Message message) {
    leases.remove(message.lease);
    lease.release();
    if (message.amount > 1) {
      ledger.listener.allocated(lease.kind, lease.reason, Math.min(message.amount - 1, 1 << 20));
    }
    if (lease.typical && lease.writtenBytes > 0) {
      account.sizes(lease.kind).record(lease.hintBytes, lease.writtenBytes);
    }
    if (lease.writtenBytes > 0
        && (lease.typical || lease.kind == Kind.INDEX || lease.reason == Reason.OBSERVED)) {
      account.finishedFile(lease.kind, lease.writtenBytes);
    }
    long bytes =
        Math.min(lease.writtenBytes - lease.rescuedBytes, lease.volume.reading.capacityBytes);
    if (bytes > 0) {
      double segments = account.isLasting(lease.kind) ? account.segments() : 0;
      journal().finished(account.number, lease.kind, bytes, segments, lease.volume.flash);
    }
  }

  private void add(int id, Lease lease) {
    Lease replaced = leases.put(id, lease);
    if (replaced == null && leases.size() > MAX_LEASES) {
      replaced = leases.remove(leases.keySet().iterator().next());
    }
    if (replaced != null) {
      abandon(replaced);
    }
  }

  // A writer of unknown make reports nothing, so its hint is the best figure there is.
  private void abandon(Lease lease) {
    if (lease.kind == Kind.OTHER && lease.writtenBytes == 0) {
      ledger.listener.wrote(lease.kind, lease.reason, lease.hintBytes);
    }
    lease.release();
  }

  private void markActive() {
    if (container.role != Role.APPLICATION_MASTER) {
      ledger.markActive(account);
    }
  }

  // An application master's files never compete for flash.
  private Journal journal() {
    return container.role == Role.APPLICATION_MASTER ? Journal.NONE : ledger.journal;
  }

  private Volume volumeOf(Message message) {
    return ledger.volumes.get(message.volume);
  }

  private Request request(Message message, long hintBytes) {
    return new Request(container, message.kind, hintBytes, message.candidates, message.volume);
  }
}
