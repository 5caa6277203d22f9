package io.spillway.simulator;

import io.spillway.metrics.Metrics;
import io.spillway.placement.Ceiling;
import io.spillway.placement.Ledger;
import io.spillway.placement.Reading;
import io.spillway.placement.Role;
import io.spillway.placement.Session;
import io.spillway.placement.Traffic;
import io.spillway.protocol.Grant;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * Plays a trace to the real ledger and policy, as agents and probes would. It moves no cold file.
 */
final class Replay {
  private static final int FLASH = 0;
  private static final int HDDS = 8;
  private static final long HDD_BYTES = 1L << 46;
  private static final double POLL_SECONDS = 5;

  private final Ledger ledger;
  private final long capacityBytes;
  private final Map<String, Session> sessions = new LinkedHashMap<>();
  private final Map<String, Integer> filesLeft = new HashMap<>();
  private final Map<String, Double> busyUntil = new HashMap<>();
  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private double now;
  private double polledAt;
  private long usedBytes;
  private int ids;
  private int sequence;
  private double savedSeconds;

  private final class Event implements Comparable<Event> {
    final double at;
    final int order = sequence++;
    final Runnable action;

    Event(double at, Runnable action) {
      this.at = at;
      this.action = action;
    }

    @Override
    public int compareTo(Event other) {
      return at != other.at ? Double.compare(at, other.at) : Integer.compare(order, other.order);
    }
  }

  private Replay(long capacityBytes, double ceilingShare) {
    this.capacityBytes = capacityBytes;
    Ceiling ceiling = new Ceiling(ceilingShare, 0, 0, Ceiling.NO_SIZE);
    ledger =
        new Ledger(
            Collections.nCopies(1 + HDDS, ceiling), 1, new Metrics(), () -> (long) (now * 1e9));
    for (int hdd = 1; hdd <= HDDS; hdd++) {
      ledger.endProbe(hdd, Reading.of(hdd, HDD_BYTES, HDD_BYTES, Traffic.UNKNOWN));
    }
  }

  static double savedSeconds(List<TracedFile> trace, long capacityBytes, double ceilingShare) {
    Replay replay = new Replay(capacityBytes, ceilingShare);
    for (TracedFile file : trace) {
      replay.filesLeft.merge(file.app, 1, Integer::sum);
      replay.busyUntil.merge(file.app, file.finishedAt, Math::max);
      replay.at(file.createdAt, () -> replay.create(file));
    }
    while (!replay.events.isEmpty()) {
      Event event = replay.events.remove();
      replay.now = event.at;
      replay.probe();
      event.action.run();
    }
    return replay.savedSeconds;
  }

  private void at(double time, Runnable action) {
    events.add(new Event(time, action));
  }

  private void probe() {
    if (now - polledAt >= POLL_SECONDS) {
      polledAt = now;
      sessions.forEach(
          (app, session) ->
              session.enter(
                  new Message(
                      Message.Verb.POLL,
                      Kind.OTHER,
                      -1,
                      0,
                      0,
                      now < busyUntil.get(app) ? 1 : 0,
                      0)));
    }
    ledger.beginProbe(FLASH);
    ledger.endProbe(
        FLASH, Reading.of(FLASH, capacityBytes, capacityBytes - usedBytes, Traffic.UNKNOWN));
  }

  private void create(TracedFile file) {
    int lease = ++ids;
    Grant grant = send(file, Message.Verb.PLACE, Message.NO_VOLUME, lease, 0, file.hintBytes);
    if (grant.volume == FLASH
        && grant.bytes < file.bytes
        && send(file, Message.Verb.EXTEND, FLASH, lease, 0, file.bytes - grant.bytes).bytes == 0) {
      send(file, Message.Verb.RELEASE, FLASH, lease, 0, 1);
      grant = send(file, Message.Verb.PLACE_AGAIN, Message.NO_VOLUME, lease, 0, 0);
    }
    int volume = grant.volume;
    savedSeconds += volume == FLASH ? file.hddSeconds() : 0;
    at(file.finishedAt, () -> finish(file, volume, lease));
  }

  private void finish(TracedFile file, int volume, int lease) {
    send(file, Message.Verb.RELEASE, volume, lease, file.bytes, 1);
    usedBytes += volume == FLASH ? file.bytes : 0;
    if (file.promoted) {
      send(file, Message.Verb.PROMOTED, volume, 0, 0, file.bytes);
    }
    at(Math.max(now, file.deletedAt), () -> delete(file, volume));
  }

  private void delete(TracedFile file, int volume) {
    Kind kind = file.promoted ? Kind.OUTPUT : file.kind;
    sessions
        .get(file.app)
        .enter(new Message(Message.Verb.FREED, kind, volume, 0, 0, file.bytes, 0));
    usedBytes -= volume == FLASH ? file.bytes : 0;
    if (filesLeft.merge(file.app, -1, Integer::sum) == 0) {
      sessions.remove(file.app);
      ledger.containerEnded(file.app);
      ledger.applicationEnded(file.app);
    }
  }

  private Grant send(
      TracedFile file, Message.Verb verb, int volume, int lease, long written, long amount) {
    if (!sessions.containsKey(file.app)) {
      ledger.containerStarted(file.app, "user", file.app, Role.TASK);
      sessions.put(file.app, ledger.openSession(file.app));
    }
    return sessions
        .get(file.app)
        .enter(new Message(verb, file.kind, volume, lease, written, amount, -1L));
  }
}
