package io.spillway.agent.client;

import io.spillway.protocol.PlacementService;
import io.spillway.protocol.Ticket;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The application's dir on each volume, and which of them this container may write in. */
public final class AppDirs {
  public final String containerId;

  /** The volumes that are flash, one bit each. */
  public final long flash;

  /** The volumes that YARN gave this container. */
  public final long writable;

  public final List<File> logDirs = new ArrayList<>();

  private final List<String> dirs;

  /** The same with their links resolved, which is how Spark spells them. */
  private final List<String> realDirs = new ArrayList<>();

  private final AtomicLong lastUnique = new AtomicLong();
  private final String jvm =
      Long.toString(ThreadLocalRandom.current().nextLong() >>> 12, Character.MAX_RADIX);

  /** Takes the container's environment. */
  public AppDirs(Ticket ticket, Map<String, String> environment) {
    dirs = ticket.appDirs;
    containerId = ticket.containerId;
    flash = ticket.flash;
    for (int volume = 0; volume < dirs.size(); volume++) {
      // No engine is given flash, and it may hang.
      realDirs.add(isFlash(volume) ? dirs.get(volume) : realPathOf(dirs.get(volume)));
    }

    long given = 0;
    String all = environment.get("LOCAL_DIRS") + ',' + environment.get(Ticket.FLASH_DIRS);
    for (String dir : all.split(",", -1)) {
      given |= bit(volumeOf(dir));
    }
    writable = given;
    for (String dir : environment.getOrDefault("LOG_DIRS", "").split(",", -1)) {
      if (!dir.isEmpty()) {
        logDirs.add(new File(dir));
      }
    }
  }

  public static long bit(int volume) {
    return volume == PlacementService.NO_VOLUME ? 0 : 1L << volume;
  }

  public int count() {
    return dirs.size();
  }

  public long writableHdds() {
    return writable & ~flash;
  }

  /** On a node without flash, files are counted and stay where their engines put them. */
  public boolean isObserving() {
    return flash == 0;
  }

  public boolean isFlash(int volume) {
    return (flash & bit(volume)) != 0;
  }

  /** The volume whose application dir is or holds this path, or NO_VOLUME. */
  public int volumeOf(String path) {
    for (int volume = 0; volume < dirs.size(); volume++) {
      if (isIn(path, dirs.get(volume)) || isIn(path, realDirs.get(volume))) {
        return volume;
      }
    }
    return PlacementService.NO_VOLUME;
  }

  /**
   * The file's path in the application's dir. It is null for a file elsewhere, and for one in a
   * work dir, which is the job's own business.
   */
  public @Nullable String relativePathOf(File file) {
    String path = file.getPath();
    int volume = volumeOf(path);
    if (volume == PlacementService.NO_VOLUME) {
      return null;
    }
    int start = (isIn(path, dirs.get(volume)) ? dirs : realDirs).get(volume).length();
    return start == path.length() || path.startsWith("/container_", start)
        ? null
        : path.substring(start + 1);
  }

  public File appDir(int volume) {
    return new File(dirs.get(volume));
  }

  /** A name that no other JVM of the application makes. */
  public String unique() {
    return jvm + '-' + Long.toString(lastUnique.incrementAndGet(), Character.MAX_RADIX);
  }

  /** None if the dir is missing. */
  public static String[] namesIn(File dir) {
    String[] names = dir.list();
    return names == null ? new String[0] : names;
  }

  /** Whether the dir exists by now, whoever made it. */
  public static boolean makeDir(@Nullable File dir) {
    return dir != null && (dir.isDirectory() || dir.mkdirs() || dir.isDirectory());
  }

  private static boolean isIn(String path, String dir) {
    return path.startsWith(dir)
        && (path.length() == dir.length() || path.charAt(dir.length()) == '/');
  }

  private static String realPathOf(String dir) {
    try {
      return new File(dir).getCanonicalPath();
    } catch (IOException e) {
      return dir;
    }
  }
}
