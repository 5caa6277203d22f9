package io.spillway.volume;

import static java.util.Objects.requireNonNull;

import io.spillway.placement.Health;
import io.spillway.placement.Reading;
import io.spillway.settings.Setting;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Reads the state of the filesystem under one local dir. On a hung drive it blocks. */
public final class Probe {
  private final Path dir;
  private final boolean mustBeMounted;

  public Probe(Path dir, boolean mustBeMounted) {
    this.dir = dir.toAbsolutePath();
    this.mustBeMounted = mustBeMounted;
  }

  public Reading read() {
    try {
      Path nearest = nearestExisting(dir);
      long device = Devices.deviceOf(nearest);
      if (mustBeMounted && device == Devices.deviceOf(Paths.get("/"))) {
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
        return "lies on the root filesystem, so its drive counts as absent. Mount the drive, or set "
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
