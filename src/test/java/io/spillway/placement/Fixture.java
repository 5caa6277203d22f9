package io.spillway.placement;

import static io.spillway.protocol.PlacementService.NO_VOLUME;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Iterables;
import io.spillway.protocol.Kind;
import io.spillway.protocol.MoveOrder;
import io.spillway.protocol.Placement;
import io.spillway.protocol.Reason;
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
  long countedBytes;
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
          public void wrote(Kind kind, Reason reason, long bytes) {
            countedBytes += bytes;
          }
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

  /** Has another tenant fill the drive for a second. */
  void makeTight() {
    usedBytes[FLASH] += CEILING;
    pass(1);
    usedBytes[FLASH] -= CEILING;
    pass(1);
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
      this(app, app + "-user", role);
    }

    Task(String app, String user, Role role) {
      ledger.containerStarted(app, user, id, role);
      session = ledger.openSession(id);
    }

    Placement place(Kind kind, long hint) {
      return place(++ids, kind, hint);
    }

    Placement place(int lease, Kind kind, long hint) {
      return session.place(lease, kind, hint, Volumes.ANY, NO_VOLUME);
    }

    /** Places and writes a whole file, and returns its volume. */
    int write(Kind kind, long bytes) {
      int volume = place(kind, bytes).volume;
      session.release(ids, kind, volume, bytes, 1);
      usedBytes[volume] += bytes;
      return volume;
    }

    void delete(Kind kind, int volume, long bytes) {
      session.freed(kind, volume, bytes);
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

    MoveOrder poll(boolean busy) {
      return session.poll(busy, /* knowsLastUse= */ false);
    }
  }
}
