package io.spillway.agent.client;

import io.spillway.protocol.Fault;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Placement;
import io.spillway.protocol.PlacementService;
import java.io.File;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Gets leases from the service, and decides by itself when the service does not answer. */
public final class Leases {
  /** What the default ceiling leaves free under YARN's default threshold. */
  private static final double FREE_SHARE_AT_CEILING = 0.12;

  /** Any number of writers may take an unasked step at once, so it is a small part of the room. */
  private static final int UNASKED_STEPS_IN_ROOM = 256;

  private static final long MAX_UNASKED_STEP_BYTES = 16 << 20;

  final AppDirs dirs;
  final Client client;

  /** What has been written under any lease, or is about to be. */
  private final AtomicLong countedBytes = new AtomicLong();

  private final AtomicInteger lastId = new AtomicInteger();

  public Leases(AppDirs dirs, Client client) {
    this.dirs = dirs;
    this.client = client;
  }

  /** Returns null when none of the candidates has room. */
  public @Nullable Lease place(Kind kind, long hintBytes, long candidates, int home) {
    int id = lastId.incrementAndGet();
    Placement answer = client.service.place(id, kind, hintBytes, candidates, home);
    return leaseOf(id, kind, answer != null ? answer : unasked(candidates, home), candidates);
  }

  /** Places, on a hard disk, a file that a volume has failed. */
  public @Nullable Lease placeAgain(Kind kind, long sizeBytes, long candidates) {
    int id = lastId.incrementAndGet();
    long hdds = candidates & ~dirs.flash;
    Placement answer = client.service.placeAgain(id, kind, sizeBytes, hdds);
    return leaseOf(
        id, kind, answer != null ? answer : unasked(hdds, PlacementService.NO_VOLUME), hdds);
  }

  /** Notes bytes that this JVM writes under Spillway's eyes, so that they are not counted again. */
  public void count(long bytes) {
    countedBytes.addAndGet(bytes);
  }

  public long countedBytes() {
    return countedBytes.get();
  }

  /** A lease that only counts, for a file that stays where its engine put it. */
  public Lease observe(Kind kind, int volume) {
    return new Lease(this, lastId.incrementAndGet(), kind, volume, 0);
  }

  /**
   * How much more a file on flash may write while the service does not answer. Silence is no
   * refusal, so the file stays for as long as the drive itself shows room.
   */
  long extendUnasked(int volume, long neededBytes) {
    client.report(Fault.UNANSWERED);
    File dir = dirs.appDir(volume);
    long room = dir.getUsableSpace() - (long) (dir.getTotalSpace() * FREE_SHARE_AT_CEILING);
    long step = Math.min(room / UNASKED_STEPS_IN_ROOM, MAX_UNASKED_STEP_BYTES);
    return room < neededBytes ? 0 : Math.max(neededBytes, step);
  }

  private @Nullable Lease leaseOf(int id, Kind kind, Placement placement, long candidates) {
    boolean placed = (AppDirs.bit(placement.volume) & candidates) != 0;
    return placed ? new Lease(this, id, kind, placement.volume, placement.promisedBytes) : null;
  }

  /** The hard disk that the engine chose, or else the one with the most room. */
  private Placement unasked(long candidates, int home) {
    client.report(Fault.UNANSWERED);
    long hdds = candidates & ~dirs.flash;
    if ((hdds & AppDirs.bit(home)) != 0) {
      return new Placement(home, 0);
    }
    int roomiest = PlacementService.NO_VOLUME;
    long mostBytes = 0;
    for (int volume = 0; volume < dirs.count(); volume++) {
      long bytes = (hdds & AppDirs.bit(volume)) == 0 ? 0 : dirs.appDir(volume).getUsableSpace();
      if (bytes > mostBytes) {
        roomiest = volume;
        mostBytes = bytes;
      }
    }
    return new Placement(roomiest, 0);
  }
}
