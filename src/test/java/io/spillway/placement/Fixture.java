package io.spillway.placement;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Iterables;
import io.spillway.protocol.Grant;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A ledger with a clock and disks that the test moves. Volume 0 is flash, 1 to 3 are hard disks.
 */
final class Fixture {
  static final long MIB = 1 << 20;
  static final long CEILING = 1000 * MIB;
  static final int FLASH = 0;

  final Ledger ledger;
  final long[] usedBytes;
  final Traffic[] traffic;
  final List<Reason> reasons = new ArrayList<>();
  private long now;
  private int ids;

  Fixture() {
    this(1);
  }

  Fixture(int flashDrives) {
    List<Ceiling> ceilings = new ArrayList<>();
    usedBytes = new long[flashDrives + 3];
    traffic = new Traffic[usedBytes.length];
    Arrays.fill(traffic, Traffic.UNKNOWN);
    while (ceilings.size() < usedBytes.length) {
      ceilings.add(new Ceiling(ceilings.size() < flashDrives ? 0.5 : 0.9, 0, 0, Ceiling.NO_SIZE));
    }
    PlacementListener listener =
        new PlacementListener() {
          @Override
          public void allocated(Kind kind, Reason reason, long files) {
            reasons.add(reason);
          }

          @Override
          public void wrote(Kind kind, Reason reason, long bytes) {}
        };
    ledger = new Ledger(ceilings, (1L << flashDrives) - 1, listener, () -> now);
    pass(0);
  }

  /** Lets seconds pass, then probes every volume and scans none. */
  void pass(long seconds) {
    passWithoutProbe(seconds);
    for (int volume = 0; volume < usedBytes.length; volume++) {
      long capacity = volume < usedBytes.length - 3 ? 2 * CEILING : 100 * CEILING;
      ledger.beginProbe(volume);
      ledger.endProbe(
          volume, Reading.of(volume, capacity, capacity - usedBytes[volume], traffic[volume]));
    }
  }

  void passWithoutProbe(long seconds) {
    now += SECONDS.toNanos(seconds);
  }

  long reserved() {
    return ledger.status().get(FLASH).reservedBytes;
  }

  Reason lastReason() {
    return Iterables.getLast(reasons);
  }

  Task task(String app) {
    return new Task(app, Role.TASK);
  }

  /** A container with an honest agent. */
  final class Task {
    final String id = "container" + ++ids;
    final Session session;

    Task(String app, Role role) {
      ledger.containerStarted(app, app + "-user", id, role);
      session = ledger.openSession(id);
    }

    Grant send(Message.Verb verb, Kind kind, int volume, int lease, long written, long amount) {
      return session.enter(new Message(verb, kind, volume, lease, written, amount, -1L));
    }

    Grant place(Kind kind, long hint) {
      return send(Message.Verb.PLACE, kind, Message.NO_VOLUME, ++ids, 0, hint);
    }

    /** Places and writes a whole file, and returns its volume. */
    int write(Kind kind, long bytes) {
      int volume = place(kind, bytes).volume;
      send(Message.Verb.RELEASE, kind, volume, ids, bytes, 1);
      usedBytes[volume] += bytes;
      return volume;
    }

    void delete(Kind kind, int volume, long bytes) {
      send(Message.Verb.FREED, kind, volume, 0, 0, bytes);
      usedBytes[volume] -= bytes;
      pass(0);
    }

    /** Writes output, a file a second, until flash is refused. Returns the MiB that it got. */
    long fillWithOutput() {
      long mib = 0;
      for (; write(Kind.OUTPUT, 10 * MIB) == FLASH; mib += 10) {
        pass(1);
      }
      return mib;
    }

    Grant poll(boolean busy) {
      return send(Message.Verb.POLL, Kind.OTHER, Message.NO_VOLUME, 0, 0, busy ? 1 : 0);
    }
  }
}
