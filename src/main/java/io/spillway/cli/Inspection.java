package io.spillway.cli;

import static java.util.stream.Collectors.toList;

import io.spillway.placement.Health;
import io.spillway.placement.Reading;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Setting;
import io.spillway.settings.Settings;
import io.spillway.settings.SettingsException;
import io.spillway.settings.Wiring;
import io.spillway.volume.Devices;
import io.spillway.volume.Probe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** What {@code check} finds. Its fields are that command's JSON. */
final class Inspection {
  private static final String FLASH = "flash";
  private static final String HDD = "hard disk";
  private static final long NO_DEVICE = -1;

  final List<Disk> localDirs = new ArrayList<>();
  final List<String> problems = new ArrayList<>();

  /** A note is about something that may be deliberate, and so does not fail the check. */
  final List<String> notes = new ArrayList<>();

  final Map<String, String> linesToSet = new LinkedHashMap<>();

  static final class Disk {
    final String dir;
    final String setAs;
    String looksLike = "unknown";
    long capacityBytes;
    double usedShare;
    transient long device = NO_DEVICE;
    transient boolean onRoot;

    Disk(String dir, boolean flash) {
      this.dir = dir;
      setAs = flash ? FLASH : HDD;
      try {
        Path nearest = Probe.nearestExisting(Paths.get(dir));
        device = Devices.deviceOf(nearest);
        onRoot = device == Devices.deviceOf(Paths.get("/"));
        Devices.isRotational(device).ifPresent(rotates -> looksLike = rotates ? HDD : FLASH);
        capacityBytes = nearest.toFile().getTotalSpace();
        usedShare = 1 - (double) nearest.toFile().getUsableSpace() / Math.max(1, capacityBytes);
      } catch (IOException e) {
        // The dir is probed later, and the probe reports what is wrong with it.
      }
    }
  }

  void inspect(Configuration conf) {
    attempt(() -> Wiring.requireService(conf));
    attempt(() -> Wiring.requireListener(conf));
    attempt(() -> Wiring.requireLoadable(conf));
    linesToSet.putAll(Wiring.linesToSet(conf));
    if (Wiring.listsNoService(conf)) {
      notes.add(
          YarnConfiguration.NM_AUX_SERVICES
              + " is not set here. List spillway in it together with every service that the node runs, such as mapreduce_shuffle.");
    }
    for (String key : Settings.unknownKeys(conf)) {
      problems.add(key + ": Spillway has no such setting. Check its spelling.");
    }
    Settings settings = Settings.asFarAsValid(conf, problems);
    for (LocalDir dir : settings.localDirs) {
      Disk disk = new Disk(dir.path, dir.flash || dir.onlyFlash);
      localDirs.add(disk);
      inspect(dir, disk, settings);
    }
    inspectLayout(conf, settings);
    if (ClassLoader.getSystemResource("io/spillway/SpillwayService.class") == null) {
      notes.add(
          "Spillway's jar is not on Hadoop's classpath here. Copy it to share/hadoop/yarn/lib before the restart.");
    }
  }

  private void inspect(LocalDir dir, Disk disk, Settings settings) {
    String key =
        (dir.flash ? Setting.FLASH_DIRS.key : YarnConfiguration.NM_LOCAL_DIRS)
            + ": "
            + dir.path
            + " ";
    Reading reading = Probe.of(dir, settings).read();
    // The NodeManager makes a dir that is missing.
    if (reading.health() != Health.READY && reading.health() != Health.MISSING) {
      problems.add(key + Probe.explain(reading.health()));
    } else if (reading.health() == Health.MISSING
        && !Files.isWritable(Probe.nearestExisting(Paths.get(dir.path)))) {
      notes.add(
          key
              + "does not exist, and this user cannot make it. Make it, and give it to the NodeManager's user.");
    } else if (reading.health() == Health.READY && dir.flash && !reading.isUnder(dir.ceiling)) {
      notes.add(key + "is over its ceiling, and takes no files until it empties.");
    }
    if (dir.flash && disk.looksLike.equals(HDD)) {
      notes.add(
          key
              + "is on a device that the kernel calls rotational. Virtual disks often say so wrongly.");
    }
    if (!dir.flash && !LocalDir.isSafeInShell(dir.path)) {
      notes.add(
          key
              + "cannot hold the agent's jar. Use an absolute path of letters, digits and _ . / @ + -.");
    }
  }

  private void inspectLayout(Configuration conf, Settings settings) {
    List<Disk> flash =
        localDirs.stream()
            .filter(disk -> disk.setAs.equals(FLASH) && !disk.onRoot)
            .collect(toList());
    Map<String, String> others = new LinkedHashMap<>();
    localDirs.stream()
        .filter(disk -> disk.setAs.equals(HDD))
        .forEach(disk -> others.put(disk.dir, YarnConfiguration.NM_LOCAL_DIRS));
    for (String key :
        Arrays.asList(YarnConfiguration.NM_LOG_DIRS, YarnConfiguration.NM_RECOVERY_DIR)) {
      conf.getTrimmedStringCollection(key)
          .forEach(dir -> others.put(dir.replaceFirst("^file:", ""), key));
    }
    others.forEach((dir, key) -> {
      long device = new Disk(dir, false).device;
      if (device != NO_DEVICE
          && !settings.isAllFlash()
          && flash.stream().anyMatch(disk -> disk.device == device)) {
        notes.add(
            key
                + ": "
                + dir
                + " is on the flash drive, and would be lost or filled with it. Move it to a hard disk.");
      }
    });
    if (settings.isAllFlash()) {
      notes.add("Every local dir is flash, so Spillway would only observe.");
    } else if (settings.flashVolumes() == 0) {
      List<String> likely =
          localDirs.stream()
              .filter(disk -> disk.looksLike.equals(FLASH) && !disk.onRoot)
              .map(disk -> disk.dir)
              .collect(toList());
      if (!likely.isEmpty()) {
        linesToSet.put(Setting.FLASH_DIRS.key, String.join(",", likely));
      }
      notes.add(Setting.FLASH_DIRS.key + " names no local dir, so Spillway would only observe.");
    }
  }

  private void attempt(Runnable check) {
    try {
      check.run();
    } catch (SettingsException e) {
      problems.add(String.valueOf(e.getMessage()));
    }
  }
}
