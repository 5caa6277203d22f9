package io.spillway.agent.file;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import io.spillway.agent.client.AppDirs;
import io.spillway.protocol.Kind;
import io.spillway.protocol.PlacementService;
import io.spillway.store.Mount;
import io.spillway.store.Stamp;
import io.spillway.store.Store;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.jspecify.annotations.Nullable;

/**
 * An engine knows each file by a name on a hard disk. If the bytes lie anywhere else, that name is
 * a link to them. This class follows, moves and deletes such links.
 */
public final class Links {
  private static final int LOCKS = 64;

  private final AppDirs dirs;
  private final Drives drives;
  private final PlacementService service;
  private final Object[] locks = new Object[LOCKS];

  Links(AppDirs dirs, Drives drives, PlacementService service) {
    this.dirs = dirs;
    this.drives = drives;
    this.service = service;
    for (int lock = 0; lock < locks.length; lock++) {
      locks[lock] = new Object();
    }
  }

  /** Where this name leads if it is one of our links, whether or not anything is there. */
  public @Nullable File target(File name) {
    if (dirs.relativePathOf(name) == null) {
      return null;
    }
    try {
      Path path = Paths.get(name.getPath());
      File target = Files.isSymbolicLink(path) ? Files.readSymbolicLink(path).toFile() : null;
      return target != null && isStored(target) ? target : null;
    } catch (IOException | InvalidPathException | SecurityException e) {
      return null;
    }
  }

  /** Whether the path is that of a file that Spillway has placed. */
  boolean isStored(File file) {
    return dirs.relativePathOf(file) != null && Stamp.of(file.getPath()) != null;
  }

  /** Does what {@link File#delete} does, and also frees whatever our link leads to. */
  public boolean delete(File name, Kind kind) {
    File file = new File(name.getPath());
    synchronized (lockOf(file)) {
      File target = isStored(file) ? null : target(file);
      if (target == null) {
        return free(file, kind);
      }
      // The link goes first, so that it never dangles.
      boolean deleted = file.delete();
      if (deleted) {
        free(target, kind);
      }
      return deleted;
    }
  }

  /**
   * Gives a finished file a new name, which may be on another hard disk, without copying it.
   *
   * @param storedPath where the bytes of a file with the new name belong, in an application's dir
   */
  public void move(File from, File to, String storedPath) throws IOException {
    File target = target(from);
    File location = target != null ? target : from;
    int volume = dirs.volumeOf(location.getPath());
    if (target == null && (dirs.isObserving() || volume == dirs.volumeOf(to.getPath()))) {
      Files.move(Paths.get(from.getPath()), Paths.get(to.getPath()));
      return;
    }
    if (target != null) {
      drives.check(target);
    }
    Stamp stamp =
        target != null
            ? Drives.stampOf(target)
            : new Stamp(dirs.unique(), Mount.UNKNOWN, from.length());
    File renamed = new File(dirs.appDir(volume), storedPath + stamp);
    if (AppDirs.makeDir(renamed.getParentFile()) && location.renameTo(renamed)) {
      try {
        create(to, renamed);
      } catch (IOException e) {
        renamed.renameTo(location);
        throw e;
      }
    } else {
      // The drive has no room even for a name.
      Files.move(Paths.get(location.getPath()), Paths.get(to.getPath()));
      stamp.checkMount(location, drives.mountOf(volume));
    }
    if (target != null) {
      new File(from.getPath()).delete();
    }
  }

  /** Reports that this output was a spill until a rename. */
  public void reportPromoted(File output) {
    File target = target(output);
    int volume = dirs.volumeOf((target != null ? target : output).getPath());
    service.promoted(volume, output.length());
  }

  static void create(File name, File target) throws IOException {
    Files.createSymbolicLink(Paths.get(name.getPath()), target.toPath());
  }

  /** In one step points a link at a copy, unless it has been deleted or written again. */
  void retarget(File name, File original, File copy) throws IOException {
    File staging = new File(name.getPath() + '.' + dirs.unique());
    create(staging, copy);
    try {
      replace(name, original, staging);
    } catch (IOException e) {
      staging.delete();
      throw e;
    }
  }

  /** Likewise renames a file that lies beside a link to take that link's place. */
  void replace(File name, File original, File staging) throws IOException {
    synchronized (lockOf(name)) {
      if (!original.equals(target(name))) {
        throw new FileNotFoundException(name + " was deleted or written again meanwhile");
      }
      Files.move(staging.toPath(), Paths.get(name.getPath()), ATOMIC_MOVE);
    }
  }

  /** Deletes a placed file, and its group's dir if that is empty then. */
  static boolean deleteStored(File stored) {
    boolean deleted = stored.delete();
    File group = requireNonNull(stored.getParentFile());
    if (group.getPath().contains(Store.DIR) && !group.getName().equals(Store.PRIVATE_GROUP)) {
      group.delete();
    }
    return deleted;
  }

  private boolean free(File file, Kind kind) {
    boolean stored = isStored(file);
    long bytes = stored || file.isFile() ? file.length() : 0;
    boolean deleted = stored ? deleteStored(file) : file.delete();
    int volume = dirs.volumeOf(file.getPath());
    if (deleted && bytes > 0 && volume != PlacementService.NO_VOLUME) {
      service.freed(kind, volume, bytes);
    }
    return deleted;
  }

  private Object lockOf(File name) {
    return locks[name.getPath().hashCode() & (LOCKS - 1)];
  }
}
