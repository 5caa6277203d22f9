package io.spillway.sizing;

import com.google.common.collect.ImmutableList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the operator means to buy, and for how much. */
public final class Plan {
  /** How many times the work of one of today's nodes a planned node does. */
  public double scale = 1;

  /** The drive sizes to compare, or none for a series that covers the data. */
  public List<Long> driveBytes = ImmutableList.of();

  public double wantedFlashShare = 0.95;
  public double ratedDriveWritesPerDay = 3;

  /** The share of the hard disks' time that stays free at the 95th percentile. */
  public double headroom = 0.3;

  public @Nullable Prices prices;

  /** In any one currency. A node's price leaves out its drives. */
  public static final class Prices {
    final double node;
    final double plannedNode;
    final double hdd;
    final double flashTerabyte;

    public Prices(double node, double plannedNode, double hdd, double flashTerabyte) {
      this.node = node;
      this.plannedNode = plannedNode;
      this.hdd = hdd;
      this.flashTerabyte = flashTerabyte;
    }

    double ofDrives(double hdds, double flashBytes) {
      return hdds * hdd + flashBytes / 1e12 * flashTerabyte;
    }
  }
}
