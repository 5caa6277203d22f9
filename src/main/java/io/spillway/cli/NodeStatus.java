package io.spillway.cli;

import com.google.common.collect.ImmutableList;
import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.spillway.metrics.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {@code status} shows. Its fields are that command's JSON. */
final class NodeStatus {
  final String node;
  final String version;
  final long flashUsedBytes;
  final long flashCeilingBytes;
  final long flashPeakBytes;
  final long flashWrittenBytes;
  final long spilledBytes;
  final long observedBytes;
  final @Nullable Double flashShare;
  final long rescuedFiles;
  final long movedFiles;
  final Map<String, Long> spillsByReason = new LinkedHashMap<>();
  final List<Dir> dirs = new ArrayList<>();
  final List<Application> mostFlashHeld;
  final List<Application> mostSpilled;
  final List<String> warnings = new ArrayList<>();

  static final class Dir {
    final String dir;
    final boolean flash;
    final String health;
    final boolean usable;
    final boolean draining;
    final long applications;
    final long usedBytes;
    final long ceilingBytes;
    final long capacityBytes;
    final long writtenSinceBootBytes;
    final double writeBudgetSpent;

    Dir(JsonObject jmx, int number) {
      dir = text(jmx, "tag.Dir." + number);
      flash = text(jmx, "tag.Tier." + number).equals("flash");
      health = text(jmx, "tag.Health." + number);
      usable = figure(jmx, "VolumeUsable." + number) > 0;
      draining = figure(jmx, "VolumeDraining." + number) > 0;
      applications = figure(jmx, "VolumeApplications." + number);
      usedBytes = figure(jmx, "VolumeUsedBytes." + number);
      ceilingBytes = figure(jmx, "VolumeCeilingBytes." + number);
      capacityBytes = figure(jmx, "VolumeCapacityBytes." + number);
      writtenSinceBootBytes = figure(jmx, "VolumeDeviceWrittenBytes." + number);
      writeBudgetSpent = figure(jmx, "VolumeWriteBudgetPercent." + number) / 100.0;
    }

    String state() {
      if (draining) {
        return applications == 0 ? "drained" : "draining: " + applications + " application(s) left";
      }
      return health.equals("READY") && !usable ? "left out by YARN" : Words.of(health);
    }
  }

  static final class Application {
    String id = "";
    String user = "";
    long flashHeldBytes;
    long flashWrittenBytes;
    long spilledBytes;
  }

  NodeStatus(String node, JsonObject jmx) {
    this.node = node;
    version = text(jmx, "tag.Version");
    flashUsedBytes = figure(jmx, "FlashUsedBytes");
    flashCeilingBytes = figure(jmx, "FlashCeilingBytes");
    flashPeakBytes = figure(jmx, "FlashPeakBytes");
    flashWrittenBytes = figure(jmx, "FlashAllocatedBytes");
    spilledBytes = figure(jmx, "SpilledBytes");
    observedBytes = figure(jmx, "ObservedBytes");
    double written = (double) flashWrittenBytes + (double) spilledBytes;
    flashShare = written > 0 ? flashWrittenBytes / written : null;
    rescuedFiles = figure(jmx, "RescuedFiles");
    movedFiles = figure(jmx, "MovedFiles");
    jmx.keySet().stream()
        .filter(name -> name.startsWith("Spills") && figure(jmx, name) > 0)
        .sorted(Comparator.comparingLong(name -> -figure(jmx, name)))
        .forEach(name -> spillsByReason.put(name.substring("Spills".length()), figure(jmx, name)));
    for (int number = 1; jmx.has("tag.Dir." + number); number++) {
      dirs.add(new Dir(jmx, number));
    }
    mostFlashHeld = applications(jmx.get("MostFlashHeld"));
    mostSpilled = applications(jmx.get("MostSpilled"));
    for (String name : Arrays.asList("HooksFailed", "InternalErrors", "SettingsRefused")) {
      if (figure(jmx, name) > 0) {
        warnings.add(name + " is " + figure(jmx, name) + ": see the NodeManager's log.");
      }
    }
  }

  boolean hasLostFlash() {
    return dirs.stream().anyMatch(dir -> dir.flash && !dir.usable && !dir.draining);
  }

  // A node of an older version lacks some attributes.
  private static long figure(JsonObject jmx, String name) {
    return jmx.has(name) ? jmx.get(name).getAsNumber().longValue() : 0;
  }

  private static String text(JsonObject jmx, String name) {
    return jmx.has(name) ? jmx.get(name).getAsString() : "";
  }

  private static List<Application> applications(@Nullable JsonElement rows) {
    return rows == null
        ? ImmutableList.of()
        : Arrays.asList(new Gson().fromJson(rows, Application[].class));
  }
}
