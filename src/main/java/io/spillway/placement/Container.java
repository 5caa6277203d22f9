package io.spillway.placement;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;

/** A live container, and the sessions of its agents. */
final class Container {
  /** A container may run a few JVMs, but it may not open connections without end. */
  private static final int MAX_SESSIONS = 16;

  final Account account;
  private final Role role;
  private final List<Session> sessions = new ArrayList<>(1);

  Container(Account account, Role role) {
    this.account = account;
    this.role = role;
  }

  /** An application master keeps all of its files on hard disks, so that it outlives the drive. */
  boolean competesForFlash() {
    return role != Role.APPLICATION_MASTER;
  }

  boolean keepsWorkDirOnHdd() {
    return role == Role.LONG_LIVED;
  }

  boolean isRetry() {
    return role == Role.RETRIED_TASK || account.hasFailedHere();
  }

  boolean acceptsSession() {
    return sessions.size() < MAX_SESSIONS;
  }

  void add(Session session) {
    sessions.add(session);
  }

  void remove(Session session) {
    sessions.remove(session);
  }

  void closeSessions() {
    ImmutableList.copyOf(sessions).forEach(Session::close);
  }
}
