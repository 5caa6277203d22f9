package io.spillway.sizing;

import static io.spillway.protocol.PlacementService.MAX_BYTES;
import static io.spillway.protocol.PlacementService.NO_VOLUME;
import static java.util.Objects.requireNonNull;

import io.spillway.placement.Ceiling;
import io.spillway.placement.Ledger;
import io.spillway.placement.PlacementListener;
import io.spillway.placement.Reading;
import io.spillway.placement.Role;
import io.spillway.placement.Session;
import io.spillway.placement.Traffic;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Placement;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The real ledger and policy over a flash drive that exists only as a number, spoken to as agents
 * and probes would. It moves no cold file.
 */
public final class ModelledDrive {
  /** The default ceiling under YARN's default threshold. */
  public static final double CEILING_SHARE = 0.88;

  private static final int FLASH = 0;
  private static final int HDD = 1;
  private static final long ANY_VOLUME = -1L;
  private static final long HDD_BYTES = 1L << 60;

  private final Ledger ledger;
  private final long capacityBytes;
  private final Map<String, Session> sessions = new LinkedHashMap<>();
  private long nanos;
  private long usedBytes;
  private int leases;

  /** A file that has been given its place. */
  public static final class Placed {
    private final Session session;
    private final long bytes;
    private final int lease;
    private Kind kind;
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
        new Ledger(Collections.nCopies(2, ceiling), 1, new PlacementListener() {}, () -> nanos);
    ledger.endProbe(HDD, Reading.of(HDD, HDD_BYTES, HDD_BYTES, Traffic.UNKNOWN));
  }

  /** Moves the clock on, and probes the drive. */
  public void advanceTo(double seconds) {
    nanos = Math.max(nanos, (long) (seconds * 1e9));
    ledger.beginProbe(FLASH);
    ledger.endProbe(
        FLASH, Reading.of(FLASH, capacityBytes, capacityBytes - usedBytes, Traffic.UNKNOWN));
  }

  /** Tells the ledger which applications' JVMs are at work. */
  public void poll(Predicate<String> isBusy) {
    sessions.forEach((app, session) -> session.poll(isBusy.test(app), /* knowsLastUse= */ false));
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
  }

  /** Renames a spill to be its task's output. */
  public void promote(Placed file) {
    file.session.promoted(file.volume, file.bytes);
    file.kind = Kind.OUTPUT;
  }

  public void delete(Placed file) {
    file.session.freed(file.kind, file.volume, file.bytes);
    usedBytes -= file.isOnFlash() ? file.bytes : 0;
  }

  /** Ends an application, which still has the files in {@code left}. */
  public void end(String app, Collection<Placed> left) {
    usedBytes -= left.stream().filter(Placed::isOnFlash).mapToLong(file -> file.bytes).sum();
    sessions.remove(app);
    ledger.containerEnded(app);
    ledger.applicationEnded(app);
  }

  private Session start(String app) {
    ledger.containerStarted(app, "", app, Role.TASK);
    return requireNonNull(ledger.openSession(app));
  }
}
