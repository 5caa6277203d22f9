package io.spillway.placement;

import io.spillway.protocol.Kind;
import io.spillway.protocol.Reason;
import io.spillway.protocol.WrittenBytes;

/** Records one agent's bytes against its application and their volume. */
final class AgentUsage {
  final Account account;

  /** What the agent has written, and has not yet been told of. */
  final WrittenBytes untold = new WrittenBytes();

  private final NodeState node;

  // The agent's part of its application's demand, so that it never takes out more than it put in.
  private long shortLivedOnHdds;
  private long shortLivedOnFlash;

  AgentUsage(NodeState node, Account account) {
    this.node = node;
    this.account = account;
  }

  /** Adds to the figures that are shown. */
  void count(Reason reason, long bytes) {
    account.written.add(reason, bytes);
    untold.add(reason, bytes);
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
    changeShortLived(volume.flash, -bytes);
    account.spillBecameOutput(bytes);
  }

  /** Files that the agent never deleted stay until the application ends, so are not short-lived. */
  void agentLeft() {
    changeShortLived(false, -shortLivedOnHdds);
    changeShortLived(true, -shortLivedOnFlash);
  }

  void changeShortLived(boolean flash, long deltaBytes) {
    long before = flash ? shortLivedOnFlash : shortLivedOnHdds;
    // Demand beyond what flash could ever hold tells the policy nothing more.
    long after = Math.max(0, Math.min(before + deltaBytes, node.shares.ceilingBytes()));
    account.shortLivedDemand().change(after - before, flash, node.now());
    shortLivedOnFlash = flash ? after : shortLivedOnFlash;
    shortLivedOnHdds = flash ? shortLivedOnHdds : after;
  }

  private void removeShortLived(Volume volume, Kind kind, long bytes) {
    if (FileProfile.isIntermediate(kind)) {
      changeShortLived(volume.flash, -bytes);
    }
  }
}
