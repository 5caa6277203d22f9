package io.spillway.sizing;

import com.google.common.collect.ImmutableList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the operator means to buy, and for how much. */
public final class Plan {
  private static final double TERABYTE = 1e12;

  /** A planned node does this many times the work of one of today's nodes. */
  public double scale = 1;

  /** These are the drive sizes to compare. If there are none, a series covers the data. */
  public List<Long> driveBytes = ImmutableList.of();

  /** Taking the last few percent would mean buying a drive for the rarest job. */
  public double wantedFlashShare = 0.95;

  /** Drives that are sold for mixed use are commonly rated for this. */
  public double ratedDriveWritesPerDay = 3;

  /** This share of the hard disks' time stays free at the 95th percentile. */
  public double headroom = 0.3;

  public @Nullable Prices prices;

  /** Prices in any one currency. A node's price leaves out its drives. */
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
      return hdds * hdd + flashBytes / TERABYTE * flashTerabyte;
    }
  }
}
