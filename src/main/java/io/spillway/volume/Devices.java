package io.spillway.volume;

import com.google.common.base.Splitter;
import io.spillway.placement.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.Optional;

/** Reads the kernel's counters for a block device. */
public final class Devices {
  private static final int SECTOR_BYTES = 512;

  private Devices() {}

  public static long deviceOf(Path path) throws IOException {
    return (Long) Files.getAttribute(path, "unix:dev");
  }

  public static Traffic trafficOf(long device) {
    Path stat = sysDirOf(device).resolve("stat");
    try {
      if (!Files.exists(stat)) {
        return Traffic.UNKNOWN;
      }
      List<String> fields =
          Splitter.on(' ').omitEmptyStrings().splitToList(Files.readAllLines(stat).get(0));
      return new Traffic(
          Long.parseLong(fields.get(2)) * SECTOR_BYTES,
          Long.parseLong(fields.get(6)) * SECTOR_BYTES,
          Long.parseLong(fields.get(9)),
          Long.parseLong(fields.get(0)) + Long.parseLong(fields.get(4)));
    } catch (IOException e) {
      return Traffic.UNKNOWN;
    }
  }

  /** Empty for a filesystem that has no block device. */
  public static Optional<Boolean> isRotational(long device) throws IOException {
    // A partition has its disk's queue.
    for (String name : new String[] {"queue/rotational", "../queue/rotational"}) {
      Path flag = sysDirOf(device).resolve(name);
      if (Files.exists(flag)) {
        return Optional.of(Files.readAllLines(flag).contains("1"));
      }
    }
    return Optional.empty();
  }

  private static Path sysDirOf(long device) {
    long major = device >> 8 & 0xfff;
    long minor = (device & 0xff) | (device >> 12 & 0xfff00);
    return Paths.get("/sys/dev/block/" + major + ':' + minor);
  }
}
