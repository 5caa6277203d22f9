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
  private final Tenant tenant;
  private final Map<Integer, Lease> leases = new LinkedHashMap<>();
  private boolean closed;

  Session(Ledger ledger, Tenant tenant) {
    this.ledger = ledger;
    this.tenant = tenant;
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
        case WROTE:
          progress(message);
          return null;
        case RELEASE:
          release(progress(message), message);
          return null;
        case FREED:
          freed(ledger.volumes.get(message.volume), message.amount);
          return null;
        default:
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
      tenant.sessions.remove(this);
      leases.values().forEach(this::abandon);
      leases.clear();
    }
  }

  private Grant place(Message message) {
    Request request = request(message, message.amount);
    Placement placement =
        message.verb == Message.Verb.PLACE
            ? ledger.policy.place(request, ledger.now())
            : ledger.policy.onHdd(request, Reason.OUTGREW_FLASH, ledger.now());
    if (placement == null) {
      return Grant.NONE;
    }
    long hint = message.verb == Message.Verb.PLACE ? message.amount : 0;
    Lease lease = new Lease(tenant.account, placement.volume, message.kind, placement.reason, hint);
    lease.typical = true;
    lease.promise(placement.promiseBytes);
    add(message.lease, lease);
    ledger.tally.allocated(message.kind, placement.reason, 1);
    return new Grant(placement.volume.index, placement.promiseBytes);
  }

  private Grant extend(Lease lease, Message message) {
    long granted =
        ledger.policy.extend(
            request(message, 0), lease.volume, lease.writtenBytes, message.amount, ledger.now());
    lease.promise(granted);
    lease.typical &= granted > 0;
    return new Grant(lease.volume.index, granted);
  }

  // A lease may be new to us: it predates a restart, or its file was made without an allocation.
  private Lease progress(Message message) {
    Lease lease = leases.get(message.lease);
    if (lease == null) {
      Volume volume = ledger.volumes.get(message.volume);
      Reason reason = volume.flash ? Reason.FLASH_HAS_ROOM : Reason.UNANSWERED;
      lease = new Lease(tenant.account, volume, message.kind, reason, 0);
      add(message.lease, lease);
    }
    long written = Math.min(message.written, lease.volume.reading.capacityBytes);
    lease.wrote(written);
    ledger.tally.wrote(lease.kind, lease.reason, written);
    return lease;
  }

  private void release(Lease lease, Message message) {
    leases.remove(message.lease);
    lease.release();
    if (message.amount > 1) {
      ledger.tally.allocated(lease.kind, lease.reason, Math.min(message.amount - 1, 1 << 20));
    }
    if (lease.typical && lease.writtenBytes > 0) {
      tenant.account.sizes(lease.kind).record(lease.hintBytes, lease.writtenBytes);
    }
  }

  private void freed(Volume volume, long bytes) {
    long held = Math.min(bytes, tenant.account.heldBytes[volume.index]);
    tenant.account.heldBytes[volume.index] -= held;
    volume.heldBytes -= held;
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
      ledger.tally.wrote(lease.kind, lease.reason, lease.hintBytes);
    }
    lease.release();
  }

  private Request request(Message message, long hintBytes) {
    return new Request(
        tenant, message.kind, hintBytes, message.candidates, message.volume, ledger.isContended());
  }
}
