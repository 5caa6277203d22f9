package io.spillway.agent;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Links made on one flash volume while it has room, to paths on hard disks that do not exist yet.
 * Renaming one over a file needs no free block or inode, so a rescue works on a full drive and
 * cannot lose a race with whatever is filling it.
 */
final class LinkReserve {
  /** For files that are allocated and not yet open, and for {@link #giveUpOne}. */
  private static final int EXTRA_LINKS = 4;

  private final AppDirs dirs;
  private final File dir;
  private final Deque<File> spares = new ArrayDeque<>();
  private int openFiles;
  private int lastHdd;

  LinkReserve(AppDirs dirs, int volume) {
    this.dirs = dirs;
    this.dir = new File(dirs.containerDir(volume), ".spillway");
  }

  /** Whether there is now a link for every open file, and a few more. */
  synchronized boolean fill() {
    // The drive may have been wiped or replaced under this container.
    if (!dir.isDirectory()) {
      spares.clear();
    }
    try {
      while (spares.size() < openFiles + EXTRA_LINKS) {
        if (dirs.writableHdds() == 0 || !AppDirs.makeDir(dir)) {
          return false;
        }
        File spare = new File(dir, dirs.unique());
        Files.createSymbolicLink(spare.toPath(), dirs.newRescuedFile(nextHdd()).toPath());
        spares.add(spare);
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  synchronized void opened() {
    openFiles++;
    fill();
  }

  synchronized void closed() {
    openFiles--;
  }

  /** Frees a block and an inode for a directory that has to grow. */
  synchronized boolean giveUpOne() {
    return spares.size() > openFiles + 1 && spares.remove().delete();
  }

  /** Makes the name, a file on this volume, a link that leads to the copy. */
  synchronized void redirect(File name, File copy) throws IOException {
    IOException failure;
    try {
      Links.replace(name, copy, new File(dir, dirs.unique()));
      return;
    } catch (IOException e) {
      failure = e;
    }
    for (File spare : spares) {
      File waypoint = null;
      try {
        waypoint = Files.readSymbolicLink(spare.toPath()).toFile();
        AppDirs.makeDir(waypoint.getParentFile());
        Files.createSymbolicLink(waypoint.toPath(), copy.toPath());
        Files.move(spare.toPath(), name.toPath(), ATOMIC_MOVE);
      } catch (IOException e) {
        failure.addSuppressed(e);
        if (waypoint != null) {
          waypoint.delete();
        }
        continue;
      }
      spares.remove(spare);
      return;
    }
    throw failure;
  }

  private int nextHdd() {
    do {
      lastHdd = (lastHdd + 1) % dirs.count();
    } while ((dirs.writableHdds() & AppDirs.bit(lastHdd)) == 0);
    return lastHdd;
  }
}
