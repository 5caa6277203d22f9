package io.spillway.settings;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.spillway.placement.Ceiling;
import io.spillway.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;

/** Spillway's settings on one node, read and checked. */
public final class Settings {
  private static final String LOCAL_DIRS = YarnConfiguration.NM_LOCAL_DIRS;

  public final List<LocalDir> localDirs;

  /** Whether a flash dir on the root filesystem counts as absent. */
  public final boolean requireMount;

  /** Each flash drive's write budget, or 0 for none. */
  public final double driveWritesPerDay;

  private final ImmutableSet<String> users;

  /** Throws a {@link SettingsException} for any setting that is malformed or contradicted. */
  public Settings(Configuration conf) {
    localDirs = readLocalDirs(conf);
    driveWritesPerDay = Setting.WRITE_BUDGET.number(conf);
    requireMount = Setting.REQUIRE_MOUNT.flag(conf);
    users = ImmutableSet.copyOf(Setting.USERS.list(conf));
  }

  public boolean serves(String user) {
    return users.contains("*") || users.contains(user);
  }

  public List<String> paths() {
    return localDirs.stream().map(dir -> dir.path).collect(toList());
  }

  /** The local dirs that are flash, one bit each. */
  public long flashVolumes() {
    long flash = 0;
    for (int volume = 0; volume < localDirs.size(); volume++) {
      flash |= localDirs.get(volume).flash ? 1L << volume : 0;
    }
    return flash;
  }

  /** The keys with Spillway's prefix that are none of its settings. */
  public static Set<String> unknownKeys(Configuration conf) {
    Set<String> keys =
        new TreeSet<>(conf.getValByRegex("^" + Pattern.quote(Setting.PREFIX)).keySet());
    Arrays.stream(Setting.values()).forEach(setting -> keys.remove(setting.key));
    return keys;
  }

  private static ImmutableList<LocalDir> readLocalDirs(Configuration conf) {
    String flashKey = Setting.FLASH_DIRS.key;
    Set<String> paths = paths(LOCAL_DIRS, Setting.split(conf.get(LOCAL_DIRS, "")));
    Set<String> realPaths = paths.stream().map(Settings::real).collect(toSet());
    Set<String> realFlash = new HashSet<>();
    for (String dir : paths(flashKey, Setting.FLASH_DIRS.list(conf))) {
      if (!realPaths.contains(real(dir))) {
        throw new SettingsException(
            flashKey, dir + " is not in " + LOCAL_DIRS + ". Add it there, or remove it here.");
      }
      realFlash.add(real(dir));
    }
    if (!realFlash.isEmpty() && realFlash.equals(realPaths)) {
      throw new SettingsException(
          flashKey,
          "every local dir is flash, so there is nowhere to spill. Add the hard disks to "
              + LOCAL_DIRS
              + ".");
    }
    if (!realFlash.isEmpty() && paths.size() > Message.MAX_VOLUMES) {
      throw new SettingsException(
          LOCAL_DIRS,
          paths.size() + " dirs are too many. List at most " + Message.MAX_VOLUMES + ".");
    }
    Ceilings ceilings = new Ceilings(conf);
    Ceiling flashCeiling = ceilings.flash();
    ImmutableList.Builder<LocalDir> dirs = ImmutableList.builder();
    for (String path : paths) {
      boolean flash = realFlash.contains(real(path));
      dirs.add(new LocalDir(path, flash, flash ? flashCeiling : ceilings.hdd()));
    }
    return dirs.build();
  }

  private static Set<String> paths(String key, List<String> entries) {
    try {
      return ImmutableSet.copyOf(
          LocalDirsHandlerService.validatePaths(entries.toArray(new String[0])));
    } catch (RuntimeException e) {
      throw new SettingsException(key, e.getMessage() + ". Write it like /mnt/nvme0/yarn.");
    }
  }

  private static String real(String path) {
    try {
      return new File(path).getCanonicalPath();
    } catch (IOException e) {
      // A failing disk must not stop the node.
      return path;
    }
  }
}
