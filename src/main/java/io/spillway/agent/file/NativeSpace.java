package io.spillway.agent.file;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.client.Lease;
import io.spillway.protocol.Kind;
import io.spillway.store.Store;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;

/**
 * The room on one volume of a writer whose files Spillway can neither see being written nor rescue.
 * Its bytes are measured from outside, and reported afterwards.
 */
public final class NativeSpace {
  /** Writes are counted up to two rounds after they were made. */
  private static final long RECENT_NANOS = SECONDS.toNanos(4);

  public final int volume;
  public final boolean flash;
  public final Mounting mounting;

  private final Placer placer;
  private final Kind kind;
  private Lease lease;
  private long heldBytes;
  private long activeBytes;
  private long activeAt = System.nanoTime();
  private boolean closed;

  NativeSpace(Placer placer, Kind kind, Lease lease) {
    this.placer = placer;
    this.kind = kind;
    this.lease = lease;
    volume = lease.volume;
    flash = lease.flash;
    mounting = new Mounting(placer.drives, volume);
  }

  /**
   * Asks for flash, or else for the hard disk that the engine chose.
   *
   * @param underWayBytes the most that the writer can add once it has been told to leave, or 0 if
   *     it cannot be told
   * @param mayUseFlash false if the writer is only to be counted
   */
  public static NativeSpace place(
      Placer placer, int home, long underWayBytes, boolean mayUseFlash) {
    long candidates = (placer.drives.candidates() & placer.dirs.flash) | AppDirs.bit(home);
    Lease lease =
        placer.dirs.isObserving() || !mayUseFlash
            ? null
            : placer.leases.place(Kind.NATIVE, underWayBytes, candidates, home);
    // Nobody syncs these files, so a crash must show in the drive's mounting.
    if (lease != null && lease.flash && !placer.drives.showsCrashes(lease.volume)) {
      lease.leave();
      return overflow(placer, home);
    }
    return new NativeSpace(
        placer, Kind.NATIVE, lease != null ? lease : placer.leases.observe(Kind.NATIVE, home));
  }

  /** The hard disk that the engine chose, for a writer that has to leave flash. */
  public static NativeSpace overflow(Placer placer, int home) {
    Lease lease = placer.leases.placeAgain(Kind.NATIVE, 0, AppDirs.bit(home));
    return new NativeSpace(
        placer, Kind.NATIVE, lease != null ? lease : placer.leases.observe(Kind.NATIVE, home));
  }

  /** A new dir on its volume, which the NodeManager deletes when this container has ended. */
  public File newDir(String writer) throws IOException {
    AppDirs dirs = placer.dirs;
    String path = Store.pathOf(dirs.containerId, writer + '/' + dirs.unique(), Store.PRIVATE_GROUP);
    return Files.createDirectories(new File(dirs.appDir(volume), path).toPath()).toFile();
  }

  /** Keeps this much promised. Returns false if the writer should leave the volume. */
  public synchronized boolean reserve(long bytes) {
    return !flash || (hasFree(bytes) && lease.reserve(bytes));
  }

  /** Gives back what is promised. */
  public synchronized void reserveNothing() {
    if (flash && lease.hasPromise()) {
      lease.leave();
      lease = placer.leases.observe(kind, volume);
    }
  }

  /** Whether the volume is whole and has this much left, whoever has been promised it. */
  public boolean hasFree(long bytes) {
    return !mounting.isLost() && placer.dirs.appDir(volume).getUsableSpace() >= bytes;
  }

  /** Finds out at once whether the drive still takes writes. */
  public void test() {
    placer.drives.test(volume);
  }

  public synchronized void wrote(long bytes) {
    if (bytes > 0 && !closed) {
      heldBytes += bytes;
      lease.report(bytes);
    }
  }

  /** Notes that the writer has been seen to change about this much. */
  synchronized void markActive(long bytes) {
    activeBytes = bytes;
    activeAt = System.nanoTime();
  }

  /** The last such change, or 0 if it has been idle since. */
  synchronized long recentBytes() {
    return !closed && System.nanoTime() - activeAt < RECENT_NANOS ? activeBytes : 0;
  }

  public synchronized long heldBytes() {
    return heldBytes;
  }

  /** Reports that all but this much of what was written has been deleted. */
  public synchronized void holds(long bytes) {
    if (bytes < heldBytes) {
      placer.client.service.freed(kind, volume, heldBytes - bytes);
      heldBytes = bytes;
    }
  }

  public synchronized void close() {
    closed = true;
    holds(0);
    lease.leave();
  }
}
