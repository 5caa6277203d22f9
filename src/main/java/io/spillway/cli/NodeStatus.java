package io.spillway.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Enums;
import com.google.common.math.LongMath;
import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.annotations.SerializedName;
import io.spillway.placement.Health;
import io.spillway.text.Format;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {@code status} shows. Its fields are that command's JSON. */
final class NodeStatus {
  /** The counters of files that overflowed are named with this prefix and a reason. */
  private static final String OVERFLOW_COUNTERS = "Spills";

  final String node;
  final String version;
  final long flashUsedBytes;
  final long flashCeilingBytes;
  final long flashPeakBytes;
  final long flashWrittenBytes;

  @SerializedName("spilledBytes")
  final long overflowedBytes;

  final long unplacedBytes;
  final long observedBytes;
  final @Nullable Double flashShare;
  final long rescuedFiles;
  final long movedFiles;
  final long windowServedBytes;
  final long windowWastedBytes;
  final long hddReadsSaved;

  @SerializedName("spillsByReason")
  final Map<String, Long> overflowsByReason = new LinkedHashMap<>();

  final List<Dir> dirs = new ArrayList<>();
  final List<Application> mostFlashHeld;

  @SerializedName("mostSpilled")
  final List<Application> mostOverflowed;

  final transient List<Application> heaviest;

  final List<String> warnings = new ArrayList<>();

  static final class Dir {
    final String dir;
    final boolean flash;
    final String health;
    final boolean usable;
    final boolean draining;
    final boolean drained;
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
      // Version 0.2.0 lacks this gauge, and its count of applications can be 0 too early.
      drained = draining && isReadable(health) && newFigure(jmx, "VolumeDrained." + number) == 1;
      applications = figure(jmx, "VolumeApplications." + number);
      usedBytes = figure(jmx, "VolumeUsedBytes." + number);
      ceilingBytes = figure(jmx, "VolumeCeilingBytes." + number);
      capacityBytes = figure(jmx, "VolumeCapacityBytes." + number);
      writtenSinceBootBytes = figure(jmx, "VolumeDeviceWrittenBytes." + number);
      writeBudgetSpent = figure(jmx, "VolumeWriteBudgetPercent." + number) / 100.0;
    }

    String state() {
      if (!draining) {
        return health.equals(Health.READY.name()) && !usable
            ? "left out by YARN"
            : Format.of(health);
      }
      if (drained) {
        return "drained";
      }
      if (!isReadable(health)) {
        return Format.of(health) + ": not known to be drained";
      }
      return applications == 0
          ? "draining: being scanned"
          : "draining: " + applications + " application(s) left";
    }

    private static boolean isReadable(String health) {
      return Enums.getIfPresent(Health.class, health).transform(Health::isReadable).or(false);
    }
  }

  static final class Application {
    String id = "";
    String user = "";
    long flashHeldBytes;
    long flashWrittenBytes;

    @SerializedName("spilledBytes")
    long overflowedBytes;

    long unplacedBytes;

    static Application named(String id, String user) {
      Application app = new Application();
      app.id = id;
      app.user = user;
      return app;
    }

    void add(Application other) {
      flashHeldBytes += other.flashHeldBytes;
      flashWrittenBytes = LongMath.saturatedAdd(flashWrittenBytes, other.flashWrittenBytes);
      overflowedBytes = LongMath.saturatedAdd(overflowedBytes, other.overflowedBytes);
      unplacedBytes = LongMath.saturatedAdd(unplacedBytes, other.unplacedBytes);
    }
  }

  NodeStatus(String node, JsonObject jmx) {
    this.node = node;
    version = text(jmx, "tag.Version");
    flashUsedBytes = figure(jmx, "FlashUsedBytes");
    flashCeilingBytes = figure(jmx, "FlashCeilingBytes");
    flashPeakBytes = figure(jmx, "FlashPeakBytes");
    flashWrittenBytes = figure(jmx, "FlashAllocatedBytes");
    overflowedBytes = figure(jmx, "SpilledBytes");
    observedBytes = figure(jmx, "ObservedBytes");
    unplacedBytes = newFigure(jmx, "UnplacedBytes");
    double written = (double) flashWrittenBytes + (double) overflowedBytes + (double) unplacedBytes;
    flashShare = written > 0 ? flashWrittenBytes / written : null;
    rescuedFiles = figure(jmx, "RescuedFiles");
    movedFiles = figure(jmx, "MovedFiles");
    windowServedBytes = newFigure(jmx, "WindowServedBytes");
    windowWastedBytes = newFigure(jmx, "WindowWastedBytes");
    hddReadsSaved = newFigure(jmx, "HddReadsSaved");
    jmx.keySet().stream()
        .filter(name -> name.startsWith(OVERFLOW_COUNTERS) && figure(jmx, name) > 0)
        .sorted(Comparator.comparingLong(name -> -figure(jmx, name)))
        .forEach(name ->
            overflowsByReason.put(name.substring(OVERFLOW_COUNTERS.length()), figure(jmx, name)));
    for (int number = 1; jmx.has("tag.Dir." + number); number++) {
      dirs.add(new Dir(jmx, number));
    }
    mostFlashHeld = applications(jmx, "MostFlashHeld");
    mostOverflowed = applications(jmx, "MostSpilled");
    heaviest = jmx.has("Heaviest") ? applications(jmx, "Heaviest") : mostFlashHeld;
    for (String name :
        Arrays.asList(
            "HooksFailed", "InternalErrors", "SettingsRefused", "ShuffleServicesUnmatched")) {
      if (newFigure(jmx, name) > 0) {
        warnings.add(name + " is " + figure(jmx, name) + ": see the NodeManager's log.");
      }
    }
  }

  boolean hasLostFlash() {
    return dirs.stream().anyMatch(dir -> dir.flash && !dir.usable && !dir.draining);
  }

  private static long figure(JsonObject jmx, String name) {
    return attribute(jmx, name).getAsNumber().longValue();
  }

  /** It is 0 for a node whose older Spillway lacks it. */
  private static long newFigure(JsonObject jmx, String name) {
    return jmx.has(name) ? figure(jmx, name) : 0;
  }

  private static String text(JsonObject jmx, String name) {
    return attribute(jmx, name).getAsString();
  }

  private static List<Application> applications(JsonObject jmx, String name) {
    return Arrays.asList(new Gson().fromJson(attribute(jmx, name), Application[].class));
  }

  private static JsonElement attribute(JsonObject jmx, String name) {
    checkArgument(jmx.has(name), "its JMX has no %s. It needs Spillway 0.2.0 or later.", name);
    return jmx.get(name);
  }
}
