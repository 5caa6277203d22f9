package io.spillway.simulator;

import static io.spillway.protocol.PlacementService.NO_VOLUME;
import static io.spillway.simulator.SimulatedDisks.FLASH;

import io.spillway.placement.Role;
import io.spillway.placement.Session;
import io.spillway.placement.WindowSpace;
import io.spillway.protocol.Kind;
import io.spillway.protocol.MoveOrder;
import io.spillway.protocol.Placement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Speaks to the ledger as one application's agents and its read-ahead would. */
final class SimulatedApp {
  private static final long ANY = -1L;

  /** An agent copies one file at a time, to a disk that is half busy. */
  private static final double MOVER_BYTES_PER_SECOND = TracedFile.HDD_BYTES_PER_SECOND / 2;

  /** As many as the ledger elects. */
  private static final int MOVING_TASKS = 4;

  private final TracedApp app;
  private final SimulatedDisks disks;
  private final Outcome outcome;

  /** The volume of each file that exists. */
  private final Map<TracedFile, Integer> volumes = new HashMap<>();

  private final Map<TracedFile, Integer> leases = new LinkedHashMap<>();
  private final Set<TracedFile> outputOnFlash = new LinkedHashSet<>();

  /** The outputs whose reducers have started, and the part of them that needs windows. */
  private final Set<TracedFile> wanted = new HashSet<>();

  private final Set<TracedFile> windowed = new HashSet<>();

  private final SortedSet<Double> taskEnds = new TreeSet<>();

  /** Null while it has no agent. */
  private Session session;

  private int lastLease;

  private double bestWindowBytes;
  private long windowBytes;
  private double copyableBytes;

  SimulatedApp(TracedApp app, SimulatedDisks disks, Outcome outcome) {
    this.app = app;
    this.disks = disks;
    this.outcome = outcome;
  }

  void create(TracedFile file) {
    taskEnds.add(file.taskEndsAt);
    int lease = ++lastLease;
    Placement first = agent().place(lease, file.kind, file.hintBytes, ANY, NO_VOLUME);
    int volume = first.volume;
    long missing = file.bytes - first.promisedBytes;
    if (volume == FLASH
        && missing > 0
        && agent().extend(lease, file.kind, FLASH, 0, missing).isRefused()) {
      agent().release(lease, file.kind, FLASH, 0, 1);
      volume = agent().placeAgain(lease, file.kind, 0, ANY).volume;
    }
    leases.put(file, lease);
    volumes.put(file, volume);
    if (volume == FLASH) {
      disks.growing.add(file);
    } else {
      outcome.overflowed(file, disks);
    }
  }

  void finish(TracedFile file) {
    int volume = volumes.get(file);
    agent().release(leases.remove(file), file.kind, volume, file.bytes, 1);
    if (file.promoted) {
      agent().promoted(volume, file.bytes);
    }
    if (disks.growing.remove(file)) {
      disks.usedBytes += file.bytes;
      if (file.isOutput()) {
        outputOnFlash.add(file);
      }
    }
  }

  void want(TracedFile file) {
    wanted.add(file);
    addWindowIfNeeded(file);
  }

  void read(TracedFile file) {
    wanted.remove(file);
    if (volumes.get(file) != FLASH) {
      double met = bestWindowBytes < 1 ? 0 : Math.min(1, windowBytes / bestWindowBytes);
      outcome.readFromHdd(file, met * file.bestWindowBytes(), disks);
    }
    if (windowed.remove(file)) {
      bestWindowBytes -= file.bestWindowBytes();
      windows().outputReadThrough();
    }
  }

  void delete(TracedFile file) {
    int volume = volumes.remove(file);
    outputOnFlash.remove(file);
    disks.usedBytes -= volume == FLASH ? file.bytes : 0;
    if (session != null) {
      session.freed(file.isOutput() ? Kind.OUTPUT : file.kind, volume, file.bytes);
    }
  }

  void passSecond() {
    if (!wanted.isEmpty()) {
      disks.ledger.outputRead(app.name);
    }
    resizeWindows(windowed.isEmpty() ? 0 : (long) bestWindowBytes);
    taskEnds.headSet(disks.now).clear();
    boolean busy = !taskEnds.isEmpty() || !leases.isEmpty();
    if (busy || app.executors > 0) {
      move(busy);
    } else if (session != null) {
      disks.ledger.containerEnded(app.name);
      session = null;
    }
  }

  /** Takes up a new ledger. Its windows are lost. */
  void restart() {
    disks.usedBytes -= windowBytes;
    windowBytes = 0;
    session = null;
    disks.ledger.applicationStarted(app.name, app.user);
  }

  /** Adds what a scan of this volume would find. */
  void scan(int volume, Map<String, Long> found) {
    volumes.forEach((file, at) ->
        found.merge(app.user + '/' + app.name, at == volume ? file.bytes : 0, Long::sum));
  }

  void end() {
    resizeWindows(0);
    disks.ledger.containerEnded(app.name);
    disks.ledger.applicationEnded(app.name);
  }

  private void move(boolean busy) {
    copyableBytes =
        Math.min(0, copyableBytes)
            + (app.executors > 0 ? app.executors : Math.min(taskEnds.size(), MOVING_TASKS))
                * MOVER_BYTES_PER_SECOND;
    MoveOrder order = agent().poll(busy, app.executors > 0);
    for (Iterator<TracedFile> oldestFirst = outputOnFlash.iterator();
        oldestFirst.hasNext() && !order.isNone() && copyableBytes > 0; ) {
      TracedFile file = oldestFirst.next();
      // An executor counts a shuffle as in use until its reducers have finished.
      if (app.executors > 0
          && order.idleMillis > 0
          && disks.now - file.readAt < order.idleMillis / 1000.0) {
        return;
      }
      int hdd = agent().placeMove(file.bytes, ANY).volume;
      agent().moved(FLASH, hdd, file.bytes);
      oldestFirst.remove();
      volumes.put(file, hdd);
      disks.usedBytes -= file.bytes;
      copyableBytes -= (double) file.bytes;
      outcome.moved(file, disks);
      addWindowIfNeeded(file);
      order = agent().poll(false, app.executors > 0);
    }
  }

  private void addWindowIfNeeded(TracedFile file) {
    if (wanted.contains(file) && volumes.get(file) != FLASH && windowed.add(file)) {
      bestWindowBytes += file.bestWindowBytes();
    }
  }

  private void resizeWindows(long bytes) {
    long change = bytes - windowBytes;
    if (change > 0) {
      windows().beingRead(windowed.size());
      change = windows().promise(1, change).promisedBytes;
      windows().wrote(FLASH, change);
    } else if (change < 0) {
      windows().freed(FLASH, -change);
    }
    windowBytes += change;
    disks.usedBytes += change;
  }

  private WindowSpace windows() {
    return disks.ledger.windowSpaceOf(app.name, app.user);
  }

  private Session agent() {
    if (session == null) {
      disks.ledger.containerStarted(app.name, app.user, app.name, Role.TASK);
      session = disks.ledger.openSession(app.name);
    }
    return session;
  }
}
