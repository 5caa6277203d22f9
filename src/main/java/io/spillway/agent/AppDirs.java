package io.spillway.agent;

import io.spillway.protocol.Message;
import io.spillway.protocol.Store;
import io.spillway.protocol.Ticket;
import java.io.File;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The application's dir on each volume, and which of them this container may write in. */
final class AppDirs {
  private final List<String> dirs;
  private final String containerId;
  private final AtomicLong lastUnique = new AtomicLong(System.currentTimeMillis() << 20);
  private final long salt = ThreadLocalRandom.current().nextLong() >>> 32;

  final long flash;

  /** The volumes that YARN gave this container. */
  final long writable;

  AppDirs(Ticket ticket, String localDirs) {
    dirs = ticket.appDirs;
    containerId = ticket.containerId;
    flash = ticket.flash;
    long given = 0;
    for (String dir : localDirs.split(",", -1)) {
      given |= bit(volumeOf(dir));
    }
    writable = given;
  }

  static long bit(int volume) {
    return volume == Message.NO_VOLUME ? 0 : 1L << volume;
  }

  int count() {
    return dirs.size();
  }

  long writableHdds() {
    return writable & ~flash;
  }

  /** On a node without flash, files are counted and stay where their engines put them. */
  boolean isObserving() {
    return flash == 0;
  }

  boolean isFlash(int volume) {
    return (flash & bit(volume)) != 0;
  }

  /** The volume whose application dir is or holds this path, or {@link Message#NO_VOLUME}. */
  int volumeOf(String path) {
    for (int volume = 0; volume < dirs.size(); volume++) {
      String dir = dirs.get(volume);
      if (path.startsWith(dir)
          && (path.length() == dir.length() || path.charAt(dir.length()) == '/')) {
        return volume;
      }
    }
    return Message.NO_VOLUME;
  }

  /** As {@link #volumeOf}, but work dirs, which are the job's own business, are on no volume. */
  int volumeOfManaged(String path) {
    int volume = volumeOf(path);
    boolean scratch = volume >= 0 && path.startsWith("/container_", dirs.get(volume).length());
    return scratch ? Message.NO_VOLUME : volume;
  }

  boolean isInStore(String path) {
    int volume = volumeOf(path);
    return volume >= 0 && path.startsWith('/' + Store.DIR + '/', dirs.get(volume).length());
  }

  File appDir(int volume) {
    return new File(dirs.get(volume));
  }

  /** YARN deletes this dir when the container ends. */
  File containerDir(int volume) {
    return new File(dirs.get(volume), containerId);
  }

  File blockStore(int volume, String blockManager) {
    return new File(dirs.get(volume), Store.DIR + '/' + containerId + '/' + blockManager);
  }

  File newRescuedFile(int volume) {
    return new File(dirs.get(volume), Store.DIR + '/' + Store.RESCUED + '/' + unique());
  }

  /** A name that no other JVM of the application makes. */
  String unique() {
    return Long.toString(salt, 36) + '-' + Long.toString(lastUnique.incrementAndGet(), 36);
  }

  /** None if the dir is missing. */
  static String[] namesIn(File dir) {
    String[] names = dir.list();
    return names == null ? new String[0] : names;
  }

  /** Whether the dir exists by now, whoever made it. */
  static boolean makeDir(@Nullable File dir) {
    return dir != null && (dir.isDirectory() || dir.mkdirs() || dir.isDirectory());
  }
}
