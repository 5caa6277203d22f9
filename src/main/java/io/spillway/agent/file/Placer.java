package io.spillway.agent.file;

import static java.util.Objects.requireNonNull;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.client.Client;
import io.spillway.agent.client.Diagnostics;
import io.spillway.agent.client.Lease;
import io.spillway.agent.client.Leases;
import io.spillway.protocol.Fault;
import io.spillway.protocol.Kind;
import io.spillway.protocol.PlacementService;
import io.spillway.store.Mount;
import io.spillway.store.Stamp;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkPermission;
import org.jspecify.annotations.Nullable;

/** What every engine is given: the means to place, read, move and delete its temporary files. */
public final class Placer {
  /** The kernel counts a file's last page whole. */
  private static final long PAGE_BYTES = 4096;

  public final AppDirs dirs;
  public final Links links;
  public final Reads reads;
  public final DeleteWatch deletes;
  public final UnseenWrites unseenWrites;
  final Drives drives;
  final Client client;
  final Diagnostics diagnostics;
  final Leases leases;

  /** Made when it is first needed, which in many JVMs is never. */
  private @Nullable Blocks blocks;

  /** A task runs on one thread, and the many small files that it opens at once share one lease. */
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<Lease> partitionLease = new ThreadLocal<>();

  public Placer(AppDirs dirs, Client client, Diagnostics diagnostics) {
    this.dirs = dirs;
    this.client = client;
    this.diagnostics = diagnostics;
    drives = new Drives(dirs);
    links = new Links(dirs, drives, client.service);
    reads = new Reads(dirs, drives, links);
    leases = new Leases(dirs, client);
    deletes = new DeleteWatch(this);
    unseenWrites = new UnseenWrites(this);
  }

  /** Reports what went wrong outside a hook. */
  public void fault(Fault fault, String where, Throwable cause) {
    diagnostics.fault(fault, where, cause);
  }

  /** The drive under this file, as it is mounted now. */
  public Mounting mountingOf(File stored) {
    return new Mounting(drives, dirs.volumeOf(stored.getPath()));
  }

  public synchronized Blocks blocks() {
    if (blocks == null) {
      blocks = new Blocks(this);
    }
    return blocks;
  }

  /** Whether a file of this name can be placed: it is in one of this container's local dirs. */
  public boolean canPlace(File name) {
    return (AppDirs.bit(dirs.volumeOf(name.getPath())) & dirs.writableHdds()) != 0
        && dirs.relativePathOf(name) != null;
  }

  /**
   * Opens a new file on the volume that the service chooses. Returns null if the engine should open
   * it as it always does.
   *
   * @param hintBytes the size that the engine expects, or 0
   */
  public @Nullable PlacedStream open(NewFile file, long hintBytes, boolean append)
      throws IOException {
    if (!mayMakeLinks()) {
      return null;
    }
    boolean linked = !file.nameIsFree && links.target(file.name) != null;
    if (append && !file.nameIsFree && (linked || file.name.length() > 0)) {
      return null;
    }
    if (linked) {
      links.delete(file.name, file.kind);
    }
    int home = dirs.volumeOf(file.name.getPath());
    Location location = new Location(file, this);
    leases.count(PAGE_BYTES);
    if (dirs.isObserving()) {
      FileOutputStream out = new FileOutputStream(file.name, append);
      return new PlacedStream(out, append, leases.observe(file.kind, home), location, this);
    }
    long untried = drives.candidates();
    Lease lease = firstLease(file.kind, hintBytes, untried, home);
    while (lease != null) {
      try {
        FileOutputStream out = location.create(lease.volume, append);
        diagnostics.debug("placed", file.kind, file.name, location.path());
        return new PlacedStream(out, append, lease, location, this);
      } catch (IOException | InvalidPathException e) {
        lease.leave();
        untried &= ~AppDirs.bit(lease.volume);
        lease = lease.successor(0, untried & ~dirs.flash);
      }
    }
    return null;
  }

  /** A new path on this volume, in a dir that exists, with a stamp for this length. */
  File newStoredFile(int volume, String storedPath, long length) throws IOException {
    File unstamped = new File(dirs.appDir(volume), storedPath);
    File dir = requireNonNull(unstamped.getParentFile());
    if (!dir.isDirectory()) {
      Files.createDirectories(dir.toPath());
    }
    long mount = drives.mountOf(volume);
    if (mount == Mount.LOST) {
      throw new FileNotFoundException(dirs.appDir(volume) + " is on a drive that has failed");
    }
    return new File(unstamped.getPath() + new Stamp(dirs.unique(), mount, length));
  }

  private @Nullable Lease firstLease(Kind kind, long hintBytes, long candidates, int home) {
    if (kind != Kind.PARTITION) {
      return leases.place(kind, hintBytes, candidates, home);
    }
    Lease shared = partitionLease.get();
    Lease lease = shared == null ? null : shared.join();
    lease = lease != null ? lease : leases.place(kind, 0, candidates, PlacementService.NO_VOLUME);
    partitionLease.set(lease);
    return lease;
  }

  /** A job can install a security manager at any time. */
  private static boolean mayMakeLinks() {
    SecurityManager security = System.getSecurityManager();
    try {
      if (security != null) {
        security.checkPermission(new LinkPermission("symbolic"));
      }
      return true;
    } catch (SecurityException e) {
      return false;
    }
  }
}
