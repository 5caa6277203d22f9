package io.spillway.placement;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.spillway.protocol.Placement;

/** The flash that one application's windows take. It shares the ledger's lock. */
public final class WindowSpace {
  /** At this size a read spends 70% of its time streaming, and holds others up for 30 ms. */
  public static final int MAX_WINDOW_BYTES = 4 << 20;

  /** Windows take at most half of the ceiling, and are kept at most half of a share. */
  static final int MAX_DIVISOR = 2;

  private final Object lock;

  @GuardedBy("lock")
  private final NodeState node;

  @GuardedBy("lock")
  private final Account account;

  WindowSpace(Object lock, NodeState node, Account account) {
    this.lock = lock;
    this.node = node;
    this.account = account;
  }

  /** The flash that the windows of all applications have or could have. */
  public long roomBytes() {
    synchronized (lock) {
      return node.policy.roomForWindows(node.now());
    }
  }

  /** Promises at least and at most this much on one drive, or nothing. */
  public Placement promise(long leastBytes, long wantedBytes) {
    synchronized (lock) {
      account.unreadOutputs().inUse(node.now());
      account.markOutputRead(node.now());
      node.markActive(account);
      Decision decision = node.policy.placeWindows(account, leastBytes, wantedBytes, node.now());
      if (decision == null) {

        return Placement.NOWHERE;
      }
      account.changeWindows(decision.promiseBytes);
      decision.volume.promiseWindows(decision.promiseBytes);
      return new Placement(decision.volume.index, decision.promiseBytes);
    }
  }

  /** Says how many outputs with small blocks are being read, of which the ledger may know fewer. */
  public void beingRead(int outputs) {
    synchronized (lock) {
      account.unreadOutputs().beingRead(outputs, node.now());
    }
  }

  /** Turns promised bytes into used ones. */
  public void wrote(int volume, long bytes) {
    synchronized (lock) {
      node.volumes.get(volume).wroteWindow(bytes);
    }
  }

  /** Gives back promised bytes that were not written. */
  public void cancel(int volume, long bytes) {
    synchronized (lock) {
      account.changeWindows(-bytes);
      node.volumes.get(volume).promiseWindows(-bytes);
    }
  }

  public void freed(int volume, long bytes) {
    synchronized (lock) {
      account.changeWindows(-bytes);
      node.volumes.get(volume).freedWindow(bytes);
    }
  }

  /** How many of the application's outputs lie on hard disks and have yet to be read through. */
  public int unreadOutputs() {
    synchronized (lock) {
      return account.unreadOutputs().countAt(node.now());
    }
  }

  /** Reports that all of an output on a hard disk has been fetched. */
  public void outputReadThrough() {
    synchronized (lock) {
      account.unreadOutputs().remove();
    }
  }

  public boolean hasEnded() {
    synchronized (lock) {
      return account.hasEnded();
    }
  }
}
