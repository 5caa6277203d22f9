package io.spillway.sizing;

import static java.util.stream.Collectors.toList;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Predicts the share of a fleet's temporary bytes that a drive of some size would take. */
final class FlashShare {
  /**
   * If a day never held more than this share of the drive, no rule of the policy would have sent a
   * file to a hard disk, so the day need not be replayed.
   */
  static final double ROOMY_SHARE = 0.6;

  // A replay is slow, so these bounds trade the time that a report takes against its accuracy.
  private static final int MAX_REPLAYS = 64;
  private static final int MIN_REPLAYS = 12;

  /** When the files are large, only about this many bytes of them are replayed for each size. */
  private static final long REPLAYED_FILE_BYTES = 12 << 20;

  private FlashShare() {}

  static Overflow predict(List<Fleet.Day> days, long driveBytes, double scale) {
    List<Fleet.Day> crowded =
        days.stream()
            .filter(day -> day.writtenBytes > 0 && day.peakBytes * scale > ROOMY_SHARE * driveBytes)
            .sorted(Comparator.comparingDouble(day -> day.peakBytes))
            .collect(toList());
    return daysToReplay(crowded).entrySet().parallelStream()
        .map(day -> DayReplay.overflow(day.getKey(), driveBytes, scale).times(day.getValue()))
        .reduce(new Overflow(0, 0), Overflow::plus)
        .times(1 / Math.max(1, writtenIn(days)));
  }

  /**
   * Chooses the days to replay, and gives each the written bytes that it stands for. When there are
   * too many days, they are taken at even steps through their bytes.
   */
  private static Map<Path, Double> daysToReplay(List<Fleet.Day> days) {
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
