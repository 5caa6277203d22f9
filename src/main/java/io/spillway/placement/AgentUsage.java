package io.spillway.placement;

import io.spillway.protocol.Kind;

/** Records one agent's bytes against its application, their volume and the node. */
final class AgentUsage {
  /** This agent's part of a demand, so that it can never take out more than it put in. */
  private final class Part {
    private final Demand demand;
    private long hddBytes;
    private long flashBytes;

    Part(Demand demand) {
      this.demand = demand;
    }

    void change(boolean flash, long deltaBytes) {
      long before = flash ? flashBytes : hddBytes;
      // Demand beyond what flash could ever hold tells the policy nothing more.
      long after = Math.max(0, Math.min(before + deltaBytes, node.shares.ceilingBytes()));
      if (after != before) {
        demand.change(after - before, flash, node.now());
        flashBytes = flash ? after : flashBytes;
        hddBytes = flash ? hddBytes : after;
      }
    }

    void withdraw() {
      change(false, -hddBytes);
      change(true, -flashBytes);
    }
  }

  final Account account;
  private final NodeState node;
  private final Part ofApplication;
  private final Part ofNode;

  AgentUsage(NodeState node, Account account) {
    this.node = node;
    this.account = account;
    ofApplication = new Part(account.shortLivedDemand());
    ofNode = new Part(node.shortLived);
  }

  void wrote(Volume volume, long bytes, Reason reason) {
    account.wrote(volume, bytes, reason);
    if (reason != Reason.KEPT_ON_HDD && reason != Reason.NOT_PLACED) {
      node.turnover.wrote(bytes, node.shares.ceilingBytes(), node.now());
    }
  }

  void deleted(Volume volume, Kind kind, long bytes) {
    account.heldOn(volume).deleted(bytes, node.now());
    if (kind == Kind.OUTPUT && !volume.flash) {
      account.unreadOutputs().remove();
    }
    removeShortLived(volume, kind, bytes);
  }

  void rescuedFrom(Volume volume, Kind kind, long bytes) {
    account.heldOn(volume).remove(bytes);
    removeShortLived(volume, kind, bytes);
  }

  void finishedOutput(Volume volume) {
    if (!volume.flash) {
      account.unreadOutputs().add(node.now());
    }
  }

  /** Records a spill that has been renamed to be its task's output. */
  void promoted(Volume volume, long bytes) {
    changeShortLived(Kind.SPILL, volume, -bytes);
    account.spillBecameOutput(bytes);
  }

  /** Files that the agent never deleted stay until the application ends, so are not short-lived. */
  void agentLeft() {
    ofApplication.withdraw();
    ofNode.withdraw();
  }

  void changeShortLived(Kind kind, Volume volume, long deltaBytes) {
    ofApplication.change(volume.flash, deltaBytes);
    // Other applications leave room only for files that are known to be short-lived.
    if (deltaBytes < 0 || !account.profile().mayBecomeOutput(kind)) {
      ofNode.change(volume.flash, deltaBytes);
    }
  }

  private void removeShortLived(Volume volume, Kind kind, long bytes) {
    if (FileProfile.isIntermediate(kind)) {
      changeShortLived(kind, volume, -bytes);
    }
  }
}
