package io.spillway.placement;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A live container, and the sessions of its agents. */
final class Container {
  /** A container may run a few JVMs, but it may not open connections without end. */
  private static final int MAX_SESSIONS = 16;

  /** A container's files are localized, and its JVM started, before its agent can connect. */
  private static final long ATTACH_NANOS = SECONDS.toNanos(10);

  final Account account;
  private final Role role;
  private final List<Session> sessions = new ArrayList<>(1);

  private final long startedAt;
  private boolean hasHadAgent;

  /** Null if it has none yet, or got it before the NodeManager started. */
  private @Nullable Volume workDir;

  Container(Account account, Role role, long now) {
    startedAt = now;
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

  void placeWorkDirOn(Volume volume) {
    workDir = volume;
  }

  /** Whether its work dir is, or may be, on this flash drive. */
  boolean mayWorkOn(Volume volume) {
    return volume.flash
        && competesForFlash()
        && !keepsWorkDirOnHdd()
        && (workDir == null || workDir.equals(volume));
  }

  boolean isRetry() {
    return role == Role.RETRIED_TASK || account.hasFailedHere();
  }

  boolean acceptsSession() {
    return sessions.size() < MAX_SESSIONS;
  }

  void add(Session session) {
    sessions.add(session);
    hasHadAgent = true;
  }

  /** Whether it has run for so long without an agent that it will most likely never have one. */
  boolean lacksAgent(long now) {
    return !hasHadAgent && now - startedAt > ATTACH_NANOS;
  }

  void remove(Session session) {
    sessions.remove(session);
  }

  void closeSessions() {
    ImmutableList.copyOf(sessions).forEach(Session::close);
  }
}
