package io.spillway.sizing;

import static java.util.Objects.requireNonNull;

import io.spillway.placement.Ceiling;
import io.spillway.placement.Ledger;
import io.spillway.placement.PlacementListener;
import io.spillway.placement.Reading;
import io.spillway.placement.Role;
import io.spillway.placement.Session;
import io.spillway.placement.Traffic;
import io.spillway.protocol.Grant;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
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
    private int volume = Message.NO_VOLUME;

    private Placed(Session session, Kind kind, long bytes, int lease) {
      this.session = session;
      this.kind = kind;
      this.bytes = bytes;
      this.lease = lease;
    }

    public boolean isOnFlash() {
      return volume == FLASH;
    }

    private Grant send(Message.Verb verb, long written, long amount) {
      Grant grant = session.enter(new Message(verb, kind, volume, lease, written, amount, -1L));
      return grant == null ? Grant.NONE : grant;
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
    sessions.forEach(
        (app, session) ->
            session.enter(
                new Message(
                    Message.Verb.POLL,
                    Kind.OTHER,
                    Message.NO_VOLUME,
                    0,
                    0,
                    isBusy.test(app) ? 1 : 0,
                    0)));
  }

  public Placed create(String app, Kind kind, long hintBytes, long bytes) {
    Placed file =
        new Placed(
            sessions.computeIfAbsent(app, this::start),
            kind,
            Math.min(bytes, Message.MAX_AMOUNT),
            ++leases);
    Grant grant = file.send(Message.Verb.PLACE, 0, Math.min(hintBytes, Message.MAX_AMOUNT));
    file.volume = grant.volume;
    if (file.isOnFlash()
        && grant.bytes < file.bytes
        && file.send(Message.Verb.EXTEND, 0, file.bytes - grant.bytes).bytes == 0) {
      file.send(Message.Verb.RELEASE, 0, 1);
      file.volume = file.send(Message.Verb.PLACE_AGAIN, 0, 0).volume;
    }
    return file;
  }

  public void finish(Placed file) {
    file.send(Message.Verb.RELEASE, file.bytes, 1);
    usedBytes += file.isOnFlash() ? file.bytes : 0;
  }

  /** Renames a spill to be its task's output. */
  public void promote(Placed file) {
    file.send(Message.Verb.PROMOTED, 0, file.bytes);
    file.kind = Kind.OUTPUT;
  }

  public void delete(Placed file) {
    file.send(Message.Verb.FREED, 0, file.bytes);
    usedBytes -= file.isOnFlash() ? file.bytes : 0;
  }

  /** Takes the files that it has not deleted. */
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
