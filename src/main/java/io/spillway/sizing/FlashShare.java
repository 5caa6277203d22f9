package io.spillway.sizing;

import static java.util.stream.Collectors.toList;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Predicts the share of a fleet's temporary bytes that a drive of some size would take. */
final class FlashShare {
  /** A day that never held more than this share of the drive loses nothing to any rule. */
  static final double ROOMY_SHARE = 0.6;

  private static final int MAX_REPLAYS = 64;
  private static final int MIN_REPLAYS = 12;

  /** Fewer days are replayed if their files are larger than this in all. */
  private static final long REPLAYED_FILE_BYTES = 12 << 20;

  private FlashShare() {}

  static double predict(List<Fleet.Day> days, long driveBytes, double scale) {
    List<Fleet.Day> tight =
        days.stream()
            .filter(day -> day.writtenBytes > 0 && day.peakBytes * scale > ROOMY_SHARE * driveBytes)
            .sorted(Comparator.comparingDouble(day -> day.peakBytes))
            .collect(toList());
    double spilledBytes =
        bytesStoodFor(tight).entrySet().parallelStream()
            .mapToDouble(
                day -> day.getValue() * (1 - DayReplay.flashShare(day.getKey(), driveBytes, scale)))
            .sum();
    return spilledBytes > 0 ? 1 - spilledBytes / writtenIn(days) : 1;
  }

  /** Of many days, those at even steps through their bytes are replayed, and stand for the rest. */
  private static Map<Path, Double> bytesStoodFor(List<Fleet.Day> days) {
    double meanFileBytes = days.stream().mapToLong(day -> day.fileBytes).average().orElse(1);
    int replays =
        (int) Math.max(MIN_REPLAYS, Math.min(REPLAYED_FILE_BYTES / meanFileBytes, MAX_REPLAYS));
    Map<Path, Double> chosen = new LinkedHashMap<>();
    double step = writtenIn(days) / replays;
    double passed = step / 2;
    for (Fleet.Day day : days) {
      double steps = Math.floor((passed + day.writtenBytes) / step) - Math.floor(passed / step);
      passed += day.writtenBytes;
      if (days.size() <= replays || steps > 0) {
        chosen.put(day.file, days.size() <= replays ? day.writtenBytes : steps * step);
      }
    }
    return chosen;
  }

  private static double writtenIn(List<Fleet.Day> days) {
    return days.stream().mapToDouble(day -> day.writtenBytes).sum();
  }
}
