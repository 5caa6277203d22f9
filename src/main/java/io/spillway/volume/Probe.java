package io.spillway.volume;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.spillway.placement.Health;
import io.spillway.placement.Reading;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Setting;
import io.spillway.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the state of the filesystem under one local dir. On a hung drive it blocks. */
public final class Probe {
  private final Path dir;

  /** Null for a dir that may lie on any filesystem. */
  private final @Nullable MountPoints mountPoints;

  /** The device that the dir lay on when the mount points were last looked at. */
  private long lastDevice = -1;

  private boolean driveMissing;

  private Probe(Path dir, @Nullable MountPoints mountPoints) {
    this.dir = dir;
    this.mountPoints = mountPoints;
  }

  public static Probe of(LocalDir dir, Settings settings) {
    Path path = Paths.get(dir.path).toAbsolutePath();
    if (!dir.flash || !settings.requireMount) {
      return new Probe(path, null);
    }
    List<Path> hardDisks =
        settings.localDirs.stream()
            .filter(each -> !each.flash)
            .map(each -> Paths.get(each.realPath))
            .collect(toList());
    return new Probe(
        path,
        new MountPoints(
            Paths.get(dir.realPath),
            hardDisks,
            Paths.get("/proc/self/mounts"),
            Paths.get("/etc/fstab")));
  }

  public Reading read() {
    try {
      Path nearest = nearestExisting(dir);
      long device = Devices.deviceOf(nearest);
      if (mountPoints != null && device != lastDevice) {
        driveMissing = device == Devices.deviceOf(Paths.get("/")) || mountPoints.isDriveMissing();
        lastDevice = device;
      }
      if (driveMissing) {
        return Reading.unusable(Health.ABSENT);
      }
      if (!nearest.equals(dir)) {
        return Reading.unusable(Health.MISSING);
      }
      File file = dir.toFile();
      long capacityBytes = file.getTotalSpace();
      return capacityBytes > 0 && Files.isWritable(dir)
          ? Reading.of(device, capacityBytes, file.getUsableSpace(), Devices.trafficOf(device))
          : Reading.unusable(Health.FAILED);
    } catch (IOException e) {
      return Reading.unusable(Health.FAILED);
    }
  }

  /** The dir, or the nearest one above it that exists. */
  public static Path nearestExisting(Path dir) {
    Path nearest = dir.toAbsolutePath();
    while (Files.notExists(nearest)) {
      nearest = requireNonNull(nearest.getParent());
    }
    return nearest;
  }

  /** What to tell an operator, after the dir's name. */
  public static String explain(Health health) {
    switch (health) {
      case READY:
        return "is ready.";
      case ABSENT:
        return "is not on a drive of its own, so its drive counts as absent. Mount the drive, or set "
            + Setting.REQUIRE_MOUNT.key
            + " to false.";
      case MISSING:
        return "does not exist, or has lost its tree.";
      case FULL:
        return "has next to no blocks or inodes left, or refuses new dirs. Find what fills it.";
      case SILENT:
        return "does not answer, and takes no new files. Check the drive.";
      default:
        return "cannot be written. Check the drive, and the dir's owner.";
    }
  }
}
