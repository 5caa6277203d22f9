package io.spillway.volume;

import com.google.common.base.Splitter;
import io.spillway.placement.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;

/** Reads the kernel's counters for a block device. */
public final class Devices {
  private static final int SECTOR_BYTES = 512;

  private Devices() {}

  public static long deviceOf(Path path) throws IOException {
    return (Long) Files.getAttribute(path, "unix:dev");
  }

  public static Traffic trafficOf(long device) {
    long major = device >> 8 & 0xfff;
    long minor = (device & 0xff) | (device >> 12 & 0xfff00);
    Path stat = Paths.get("/sys/dev/block/" + major + ':' + minor + "/stat");
    try {
      if (!Files.exists(stat)) {
        return Traffic.UNKNOWN;
      }
      List<String> fields =
          Splitter.on(' ').omitEmptyStrings().splitToList(Files.readAllLines(stat).get(0));
      return new Traffic(
          Long.parseLong(fields.get(2)) * SECTOR_BYTES,
          Long.parseLong(fields.get(6)) * SECTOR_BYTES,
          Long.parseLong(fields.get(9)));
    } catch (IOException e) {
      return Traffic.UNKNOWN;
    }
  }
}
