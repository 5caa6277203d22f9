package io.spillway.settings;

import io.spillway.placement.Ceiling;
import org.apache.hadoop.conf.Configuration;

/** Works out the ceilings from Spillway's setting and the disk health checker's. */
final class Ceilings {
  private static final String CHECKER = "yarn.nodemanager.disk-health-checker.";
  private static final String THRESHOLD = CHECKER + "max-disk-utilization-per-disk-percentage";
  private static final String WATERMARK =
      CHECKER + "disk-utilization-watermark-low-per-disk-percentage";

  /** How far below the checker's limits flash stays by default. */
  private static final double MARGIN_PERCENT = 2;

  /** Without a threshold, containers that bypass Spillway still need a reserve. */
  private static final double HIGHEST_DEFAULT_PERCENT = 95;

  static final long SMALLEST_SIZE_BYTES = 1 << 20;

  private final Configuration conf;
  private final String thresholdKey;
  private final double thresholdPercent;
  private final long minFreeBytes;

  Ceilings(Configuration conf) {
    this.conf = conf;
    // A dir that the checker has called full comes back only below the low watermark.
    float high = conf.getFloat(THRESHOLD, 90);
    float low = conf.getFloat(WATERMARK, high);
    thresholdKey = low < high ? WATERMARK : THRESHOLD;
    boolean byShare = conf.getBoolean(CHECKER + "disk-utilization-threshold.enabled", true);
    thresholdPercent = byShare ? Math.min(100, Math.min(low, high)) : 100;
    long minFreeMib =
        Math.max(
            conf.getLong(CHECKER + "min-free-space-per-disk-mb", 0),
            conf.getLong(CHECKER + "min-free-space-per-disk-watermark-high-mb", 0));
    boolean byFreeSpace = conf.getBoolean(CHECKER + "disk-free-space-threshold.enabled", true);
    minFreeBytes = byFreeSpace ? minFreeMib << 20 : 0;
  }

  Ceiling hdd() {
    return new Ceiling(thresholdPercent / 100, minFreeBytes, 0, Ceiling.NO_SIZE);
  }

  Ceiling flash() {
    String text = Setting.CEILING.text(conf);
    double percent = Math.min(thresholdPercent - MARGIN_PERCENT, HIGHEST_DEFAULT_PERCENT);
    long sizeBytes = Ceiling.NO_SIZE;
    try {
      if (text.endsWith("%")) {
        percent = checkedPercent(text);
      } else if (!text.isEmpty()) {
        sizeBytes = conf.getLongBytes(Setting.CEILING.key, 0);
      }
    } catch (IllegalArgumentException e) {
      throw bad("\"" + text + "\" is not a percentage or a size. Write it like 80% or 500g.");
    }
    if (sizeBytes < SMALLEST_SIZE_BYTES) {
      throw bad(text + " is less than 1m. Write a percentage like 80%, or a size like 500g.");
    }
    double margin = minFreeBytes > 0 ? MARGIN_PERCENT / 100 : 0;
    return new Ceiling(percent / 100, minFreeBytes, margin, sizeBytes);
  }

  private double checkedPercent(String text) {
    double percent = Double.parseDouble(text.substring(0, text.length() - 1));
    if (!(percent > 0 && percent < 100)) {
      throw bad(text + " is not between 0% and 100%. Write a share of the drive, such as 80%.");
    }
    if (percent >= thresholdPercent) {
      throw bad(
          text
              + " is not under "
              + thresholdKey
              + " ("
              + (float) thresholdPercent
              + "), where YARN takes the drive away. Lower the ceiling, or raise that setting.");
    }
    return percent;
  }

  private static SettingsException bad(String problemAndRemedy) {
    return new SettingsException(Setting.CEILING.key, problemAndRemedy);
  }
}
