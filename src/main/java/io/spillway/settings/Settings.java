package io.spillway.settings;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.spillway.placement.Ceiling;
import io.spillway.placement.UserLimits;
import io.spillway.protocol.PlacementService;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;

/** Spillway's settings on one node, read and checked. */
public final class Settings {
  private static final String LOCAL_DIRS = YarnConfiguration.NM_LOCAL_DIRS;

  /** HDFS marks its data dirs like [SSD]/path. YARN would take that for a relative path. */
  private static final Pattern STORAGE_TYPE = Pattern.compile("\\[[^\\]/]*\\]");

  public final List<LocalDir> localDirs;

  /** Whether a flash dir on the root filesystem counts as absent. */
  public final boolean requireMount;

  /** Each flash drive's write budget, or 0 for none. */
  public final double driveWritesPerDay;

  public final UserLimits userLimits;

  private final ImmutableSet<String> users;

  private final List<String> problems;

  /** Throws a {@link SettingsException} for all settings that are malformed or contradicted. */
  public Settings(Configuration conf) {
    this(conf, new ArrayList<>());
    if (!problems.isEmpty()) {
      throw new SettingsException(problems);
    }
  }

  private Settings(Configuration conf, List<String> problems) {
    this.problems = problems;
    localDirs = attempt(() -> readLocalDirs(conf), ImmutableList.of());
    driveWritesPerDay = attempt(() -> Setting.WRITE_BUDGET.number(conf), 0.0);
    requireMount = attempt(() -> Setting.REQUIRE_MOUNT.flag(conf), true);
    userLimits = attempt(() -> UserSettings.read(conf), UserLimits.NONE);
    users = ImmutableSet.copyOf(Setting.USERS.list(conf));
  }

  /**
   * Reads the settings without throwing. Each bad one is added to the list, and has its default.
   */
  public static Settings asFarAsValid(Configuration conf, List<String> problems) {
    return new Settings(conf, problems);
  }

  /**
   * Returns the dir for state that must outlast a restart and the loss of the flash drive. It is on
   * the first hard disk, or in the first dir of a node that has only flash.
   */
  public Path stateDir() {
    LocalDir hdd =
        localDirs.stream()
            .filter(dir -> !dir.flash)
            .findFirst()
            .orElseThrow(
                () -> new SettingsException(LOCAL_DIRS, "it is empty. List the hard disks."));
    return Paths.get(hdd.path, "spillway");
  }

  public boolean serves(String user) {
    return users.contains("*") || users.contains(user);
  }

  public List<String> paths() {
    return localDirs.stream().map(dir -> dir.path).collect(toList());
  }

  /** Whether every local dir is flash, so that Spillway only observes. */
  public boolean isAllFlash() {
    return localDirs.stream().anyMatch(dir -> dir.onlyFlash);
  }

  /** Returns a mask in which bit N is set if files are steered to local dir N. */
  public long flashVolumes() {
    long flash = 0;
    for (int volume = 0; volume < localDirs.size(); volume++) {
      flash |= localDirs.get(volume).flash ? 1L << volume : 0;
    }
    return flash;
  }

  /** Returns the keys that have Spillway's prefix but are none of its settings. */
  public static Set<String> unknownKeys(Configuration conf) {
    Set<String> keys =
        new TreeSet<>(conf.getValByRegex("^" + Pattern.quote(Setting.PREFIX)).keySet());
    Arrays.stream(Setting.values()).forEach(setting -> keys.remove(setting.key));
    return keys;
  }

  private List<LocalDir> readLocalDirs(Configuration conf) {
    Ceilings ceilings = attempt(() -> new Ceilings(conf), new Ceilings(new Configuration(false)));
    Ceiling flashCeiling = attempt(ceilings::flash, ceilings.hdd());
    Set<String> paths = paths(LOCAL_DIRS, Setting.split(conf.get(LOCAL_DIRS, "")));
    Set<String> realPaths = paths.stream().map(Settings::real).collect(toSet());
    Set<String> realFlash = realPathsAmong(Setting.FLASH_DIRS, conf, realPaths, LOCAL_DIRS);
    Set<String> realDraining =
        realPathsAmong(Setting.DRAIN_DIRS, conf, realFlash, Setting.FLASH_DIRS.key);
    boolean allFlash = realFlash.equals(realPaths);
    if (allFlash && !realDraining.isEmpty()) {
      problems.add(
          Setting.DRAIN_DIRS.key
              + ": every local dir is flash, so there is no hard disk to drain to. Remove the setting.");
    }
    if (!realFlash.isEmpty() && paths.size() > PlacementService.MAX_VOLUMES) {
      problems.add(
          LOCAL_DIRS
              + ": "
              + paths.size()
              + " dirs are too many. List at most "
              + PlacementService.MAX_VOLUMES
              + ".");
    }
    ImmutableList.Builder<LocalDir> dirs = ImmutableList.builder();
    for (String path : paths) {
      boolean flash = !allFlash && realFlash.contains(real(path));
      dirs.add(
          new LocalDir(
              path,
              real(path),
              flash,
              allFlash,
              realDraining.contains(real(path)),
              flash ? flashCeiling : ceilings.hdd()));
    }
    return dirs.build();
  }

  private Set<String> realPathsAmong(
      Setting setting, Configuration conf, Set<String> allowed, String allowedKey) {
    Set<String> found = new HashSet<>();
    for (String dir :
        attempt(() -> paths(setting.key, setting.list(conf)), ImmutableSet.<String>of())) {
      if (allowed.contains(real(dir))) {
        found.add(real(dir));
      } else {
        problems.add(
            setting.key
                + ": "
                + dir
                + " is not in "
                + allowedKey
                + ". Add it there, or remove it here.");
      }
    }
    return found;
  }

  private <T> T attempt(Supplier<T> read, T otherwise) {
    try {
      return read.get();
    } catch (SettingsException e) {
      problems.add(String.valueOf(e.getMessage()));
    } catch (NumberFormatException e) {
      problems.add(
          "yarn.nodemanager.disk-health-checker.*: " + e.getMessage() + ". Write a plain number.");
    }
    return otherwise;
  }

  private Set<String> paths(String key, List<String> entries) {
    String[] dirs =
        entries.stream().map(entry -> withoutStorageType(key, entry)).toArray(String[]::new);
    try {
      return ImmutableSet.copyOf(LocalDirsHandlerService.validatePaths(dirs));
    } catch (RuntimeException e) {
      throw new SettingsException(key, e.getMessage() + ". Write it like /mnt/nvme0/yarn.");
    }
  }

  /** Notes a storage type as a problem, and returns the rest so that it can be checked too. */
  private String withoutStorageType(String key, String entry) {
    Matcher prefix = STORAGE_TYPE.matcher(entry);
    if (!prefix.lookingAt()) {
      return entry;
    }
    problems.add(
        key
            + ": "
            + entry
            + " begins with "
            + prefix.group()
            + ", but YARN takes no such prefix; only HDFS does. Remove it. Spillway learns which dirs are flash from "
            + Setting.FLASH_DIRS.key
            + ".");
    return entry.substring(prefix.end()).trim();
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
