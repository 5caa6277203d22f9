package io.spillway.sizing;

import static io.spillway.protocol.PlacementService.MAX_BYTES;
import static io.spillway.protocol.PlacementService.NO_VOLUME;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.spillway.placement.Ceiling;
import io.spillway.placement.Ledger;
import io.spillway.placement.PlacementListener;
import io.spillway.placement.Reading;
import io.spillway.placement.Role;
import io.spillway.placement.Session;
import io.spillway.placement.Traffic;
import io.spillway.placement.WindowSpace;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Placement;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The real ledger and policy over a flash drive that exists only as a number, spoken to as agents
 * and probes would.
 */
public final class ModelledDrive {
  /** The default ceiling under YARN's default threshold. */
  public static final double CEILING_SHARE = 0.88;

  /**
   * Windows take up to half of the ceiling, and only while they are read: about half of the time.
   */
  private static final double MOST_FOR_WINDOWS = CEILING_SHARE / 4;

  private static final int FLASH = 0;

  /** Idle disks, whose time sets the pace of moves. They stand for eight that are half busy. */
  private static final int HDDS = 4;

  private static final long ANY_VOLUME = -1L;
  private static final long HDD_BYTES = 1L << 60;

  private final Ledger ledger;
  private final long capacityBytes;
  private final Map<String, Session> sessions = new LinkedHashMap<>();

  /** By the session of its application, oldest first. */
  private final SetMultimap<Session, Placed> outputOnFlash = LinkedHashMultimap.create();

  private final SetMultimap<Session, Placed> outputOnHdds = HashMultimap.create();
  private long nanos;
  private long usedBytes;
  private int leases;

  /** A file that has been given its place. */
  public static final class Placed {
    private final Session session;
    private final long bytes;
    private final int lease;
    private Kind kind;

    /** Whether it needs a window if it overflows. */
    boolean hasSmallSegments;

    private int volume = NO_VOLUME;

    private Placed(Session session, Kind kind, long bytes, int lease) {
      this.session = session;
      this.kind = kind;
      this.bytes = bytes;
      this.lease = lease;
    }

    public boolean isOnFlash() {
      return volume == FLASH;
    }

    double overflowedBytes() {
      return isOnFlash() ? 0 : (double) bytes;
    }
  }

  public ModelledDrive(long capacityBytes) {
    this.capacityBytes = capacityBytes;
    Ceiling ceiling = new Ceiling(CEILING_SHARE, 0, 0, Ceiling.NO_SIZE);
    ledger =
        new Ledger(
            Collections.nCopies(1 + HDDS, ceiling), 1, new PlacementListener() {}, () -> nanos);
  }

  /** Moves the clock on, and probes the drive. */
  public void advanceTo(double seconds) {
    nanos = Math.max(nanos, (long) (seconds * 1e9));
    // A history does not say when output was read, so all that has overflowed has its window.
    long windowBytes = outputOnHdds.size() * (long) WindowSpace.MAX_WINDOW_BYTES;
    long freeBytes =
        capacityBytes
            - usedBytes
            - Math.min(windowBytes, (long) (capacityBytes * MOST_FOR_WINDOWS));
    ledger.beginProbe(FLASH);
    ledger.endProbe(
        FLASH, Reading.of(FLASH, capacityBytes, Math.max(0, freeBytes), Traffic.UNKNOWN));
    for (int hdd = 1; hdd <= HDDS; hdd++) {
      ledger.beginProbe(hdd);
      ledger.endProbe(hdd, Reading.of(hdd, HDD_BYTES, HDD_BYTES, Traffic.UNKNOWN));
    }
  }

  public Placed create(String app, Kind kind, long hintBytes, long bytes) {
    Placed file =
        new Placed(
            sessions.computeIfAbsent(app, this::start), kind, Math.min(bytes, MAX_BYTES), ++leases);
    Session session = file.session;
    Placement first =
        session.place(file.lease, kind, Math.min(hintBytes, MAX_BYTES), ANY_VOLUME, NO_VOLUME);
    file.volume = first.volume;
    long missingBytes = file.bytes - first.promisedBytes;
    if (file.isOnFlash()
        && missingBytes > 0
        && session.extend(file.lease, kind, FLASH, 0, missingBytes).isRefused()) {
      session.release(file.lease, kind, FLASH, 0, 1);
      file.volume = session.placeAgain(file.lease, kind, 0, ANY_VOLUME).volume;
    }
    return file;
  }

  public void finish(Placed file) {
    file.session.release(file.lease, file.kind, file.volume, file.bytes, 1);
    usedBytes += file.isOnFlash() ? file.bytes : 0;
    noteIfOutput(file);
  }

  /**
   * Moves the output that the policy wants moved, and gives each such file to {@code moved}. A
   * history does not say when an application was idle, so none is taken to be.
   */
  void moveOutput(Consumer<Placed> moved) {
    for (Session session : ImmutableList.copyOf(outputOnFlash.keySet())) {
      Iterator<Placed> oldestFirst = outputOnFlash.get(session).iterator();
      while (oldestFirst.hasNext() && !session.poll(true, /* knowsLastUse= */ false).isNone()) {
        Placed file = oldestFirst.next();
        oldestFirst.remove();
        file.volume = session.placeMove(file.bytes, ANY_VOLUME).volume;
        session.moved(FLASH, file.volume, file.bytes);
        usedBytes -= file.bytes;
        noteIfOutput(file);
        moved.accept(file);
      }
    }
  }

  /** Renames a spill to be its task's output. */
  public void promote(Placed file) {
    file.session.promoted(file.volume, file.bytes);
    file.kind = Kind.OUTPUT;
    noteIfOutput(file);
  }

  public void delete(Placed file) {
    outputOnFlash.remove(file.session, file);
    outputOnHdds.remove(file.session, file);
    file.session.freed(file.kind, file.volume, file.bytes);
    usedBytes -= file.isOnFlash() ? file.bytes : 0;
  }

  /** Ends an application, which still has the files in {@code left}. */
  public void end(String app, Collection<Placed> left) {
    usedBytes -= left.stream().filter(Placed::isOnFlash).mapToLong(file -> file.bytes).sum();
    Session session = sessions.remove(app);
    outputOnFlash.removeAll(session);
    outputOnHdds.removeAll(session);
    ledger.containerEnded(app);
    ledger.applicationEnded(app);
  }

  private void noteIfOutput(Placed file) {
    if (file.kind == Kind.OUTPUT && file.isOnFlash()) {
      outputOnFlash.put(file.session, file);
    } else if (file.kind == Kind.OUTPUT && file.hasSmallSegments) {
      outputOnHdds.put(file.session, file);
    }
  }

  private Session start(String app) {
    ledger.containerStarted(app, app, app, Role.TASK);
    return requireNonNull(ledger.openSession(app));
  }
}
