package io.spillway.volume;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.Splitter;
import io.spillway.placement.Traffic;
import io.spillway.store.Mount;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the kernel's counters for a block device. */
public final class Devices {
  private static final int SECTOR_BYTES = 512;
  private static final Splitter FIELDS = Splitter.on(' ').omitEmptyStrings().trimResults();
  private static final Pattern NVME = Pattern.compile("(nvme\\d+)(n\\d+)(p\\d+)?");

  // The fields of a device's stat file.
  private static final int READS = 0;
  private static final int SECTORS_READ = 2;
  private static final int WRITES = 4;
  private static final int SECTORS_WRITTEN = 6;
  private static final int BUSY_MILLIS = 9;

  private Devices() {}

  public static long deviceOf(Path path) throws IOException {
    return (Long) Files.getAttribute(path, "unix:dev");
  }

  public static Traffic trafficOf(long device) {
    return trafficIn(Mount.sysDirOf(device), Paths.get("/sys/block"));
  }

  /** Takes the device's own dir in /sys, and the dir that has every disk. */
  static Traffic trafficIn(Path device, Path disks) {
    try {
      long[] counters = countersIn(device);
      // With NVMe multipath, Linux before 6.2 counts only on the paths, such as nvme0c1n2.
      Matcher nvme = NVME.matcher(Arrays.stream(counters).sum() > 0 ? "" : nameOf(device));
      if (nvme.matches()) {
        String glob = nvme.group(1) + "c*" + nvme.group(2);
        try (DirectoryStream<Path> paths = Files.newDirectoryStream(disks, glob)) {
          for (Path path : paths) {
            long[] more = countersIn(path);
            Arrays.setAll(counters, field -> counters[field] + more[field]);
          }
        }
      }
      return new Traffic(
          counters[SECTORS_READ] * SECTOR_BYTES,
          counters[SECTORS_WRITTEN] * SECTOR_BYTES,
          counters[BUSY_MILLIS],
          counters[READS] + counters[WRITES]);
    } catch (IOException e) {
      return Traffic.UNKNOWN;
    }
  }

  private static String nameOf(Path device) throws IOException {
    return device.toRealPath().getFileName().toString();
  }

  private static long[] countersIn(Path device) throws IOException {
    String line = new String(Files.readAllBytes(device.resolve("stat")), US_ASCII);
    return FIELDS.splitToStream(line).limit(BUSY_MILLIS + 1).mapToLong(Long::parseLong).toArray();
  }

  /** Empty for a filesystem that has no block device. */
  public static Optional<Boolean> isRotational(long device) throws IOException {
    // A partition has its disk's queue.
    for (String name : new String[] {"queue/rotational", "../queue/rotational"}) {
      Path flag = Mount.sysDirOf(device).resolve(name);
      if (Files.exists(flag)) {
        return Optional.of(Files.readAllLines(flag).contains("1"));
      }
    }
    return Optional.empty();
  }
}
