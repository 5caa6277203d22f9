package io.spillway.sizing;

import com.google.common.collect.Lists;
import com.google.common.math.DoubleMath;
import io.spillway.history.Figure;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The answer for a fleet and a plan. Its fields are the report's JSON. Sizes in bytes are for one
 * planned node, while loads are as they were measured on today's nodes.
 */
public final class Sizing {
  private static final double DAY_SECONDS = 86_400;

  /** Drive makers rate endurance over a warranty of five years. */
  private static final int WARRANTY_DAYS = 5 * 365;

  /** Data centre drives are sold in this size and its doubles, such as 3.2 TB and 6.4 TB. */
  private static final double SERIES_BYTES = 400e9;

  /** The series starts this many times below the peak, to show what a small drive achieves. */
  private static final int PEAK_TO_SMALLEST_DRIVE = 32;

  /** A history with next to no data still gets a series, which starts near a megabyte. */
  private static final double LEAST_PEAK_BYTES = 32e6;

  /** A temporary byte crosses a hard disk twice: it is written, and read back. */
  private static final int CROSSINGS = 2;

  /**
   * At least this share of the hard disks' traffic is taken to be HDFS's, and to remain. The page
   * cache hides some temporary traffic, so subtracting all of it can leave too little. Twitter saw
   * 6 of 37 MB/s remain.
   */
  private static final double LEAST_HDFS_SHARE = 0.16;

  final int version = 1;
  final int nodes;
  final double nodeDays;
  final int tornFiles;
  final List<Fleet.LeftOut> leftOut;
  final String from;
  final String to;
  final double scale;
  final Levels temporaryBytes;
  final String fullestNode;
  final double writtenBytesPerDay;
  final double enduranceBytesOverFiveYears;
  final double measuredFlashShare;

  /** The share of the written bytes that no drive would take, since Spillway cannot place it. */
  final double unplacedShare;

  final List<Drive> drives = new ArrayList<>();
  final double wantedFlashShare;
  final double ratedDriveWritesPerDay;
  final @Nullable Drive recommendedDrive;
  final @Nullable Load hdd;
  final @Nullable Load flash;
  final Rate cpuUtilisation;
  final double headroom;
  final @Nullable Integer hddsNeeded;
  final @Nullable Cost costPerUnitOfWork;
  final List<Period> temporaryBytesOverTime = new ArrayList<>();

  static class Levels {
    final double p50;
    final double p95;
    final double p999;
    final double max;

    Levels(Distribution values, double scale) {
      p50 = values.percentile(50) * scale;
      p95 = values.percentile(95) * scale;
      p999 = values.percentile(99.9) * scale;
      max = values.max() * scale;
    }
  }

  static final class Period extends Levels {
    final long startMillis;

    Period(long startMillis, Distribution values, double scale) {
      super(values, scale);
      this.startMillis = startMillis;
    }
  }

  static final class Drive {
    final long bytes;
    final double flashShare;

    /** The share that overflows as output, and so may be written to flash later, as windows. */
    final double windowShare;

    final double driveWritesPerDay;

    Drive(long bytes, Overflow overflow, double placedShare, double writtenBytesPerDay) {
      this.bytes = bytes;
      flashShare = placedShare * (1 - overflow.all);
      windowShare = placedShare * overflow.output;
      driveWritesPerDay = (flashShare + windowShare) * writtenBytesPerDay / bytes;
    }
  }

  static final class Rate {
    final double mean;
    final double p95;

    Rate(Distribution values) {
      mean = values.mean();
      p95 = values.percentile(95);
    }
  }

  /** The load on one drive. */
  static final class Load {
    final double drivesPerNode;
    final Rate bytesPerSecond;
    final Rate operationsPerSecond;
    final Rate utilisation;

    Load(Fleet.Drives drives) {
      drivesPerNode = drives.count.mean();
      bytesPerSecond = new Rate(drives.bytesPerSecond);
      operationsPerSecond = new Rate(drives.operationsPerSecond);
      utilisation = new Rate(drives.utilisation);
    }
  }

  /** The cost of doing the work of one of today's nodes. */
  static final class Cost {
    final double today;
    final double planned;

    Cost(double today, double planned) {
      this.today = today;
      this.planned = planned;
    }
  }

  /** Works out the answer, and tells {@code progress} what share of the drive sizes is done. */
  public Sizing(Fleet fleet, Plan plan, DoubleConsumer progress) {
    nodes = fleet.nodes.size();
    nodeDays = Math.max(1, fleet.total(Figure.SECONDS)) / DAY_SECONDS;
    tornFiles = fleet.tornFiles;
    leftOut = fleet.leftOut();
    from = Instant.ofEpochSecond(fleet.fromMillis / 1000).toString();
    to = Instant.ofEpochSecond(fleet.toMillis / 1000).toString();
    scale = plan.scale;
    temporaryBytes = new Levels(fleet.temporaryBytes, scale);
    fullestNode = fleet.fullestNode;
    new TreeMap<>(fleet.timeline.periods)
        .forEach((period, values) ->
            temporaryBytesOverTime.add(
                new Period(period * fleet.timeline.periodMillis, values, scale)));
    double written = fleet.total(Figure.WRITTEN_BYTES);
    writtenBytesPerDay = written / nodeDays * scale;
    enduranceBytesOverFiveYears = writtenBytesPerDay * WARRANTY_DAYS;
    measuredFlashShare = written > 0 ? 1 - fleet.total(Figure.WRITTEN_ON_HDD_BYTES) / written : 0;
    unplacedShare = written > 0 ? Math.min(1, fleet.total(Figure.UNPLACED_BYTES) / written) : 0;
    wantedFlashShare = plan.wantedFlashShare;
    ratedDriveWritesPerDay = plan.ratedDriveWritesPerDay;
    Set<Long> sizes =
        new TreeSet<>(
            plan.driveBytes.isEmpty()
                ? series(temporaryBytes.max, writtenBytesPerDay / ratedDriveWritesPerDay)
                : plan.driveBytes);
    for (long bytes : sizes) {
      drives.add(
          new Drive(
              bytes,
              FlashShare.predict(fleet.days, bytes, scale),
              1 - unplacedShare,
              writtenBytesPerDay));
      progress.accept((double) drives.size() / sizes.size());
    }
    Drive drive =
        drives.stream()
            .filter(each ->
                written > 0
                    && each.flashShare >= plan.wantedFlashShare * (1 - unplacedShare)
                    && each.driveWritesPerDay <= plan.ratedDriveWritesPerDay)
            .findFirst()
            .orElse(null);
    recommendedDrive = drive;
    hdd = fleet.hdds.count.isEmpty() ? null : new Load(fleet.hdds);
    flash = fleet.flash.count.isEmpty() ? null : new Load(fleet.flash);
    cpuUtilisation = new Rate(fleet.cpuShare);
    headroom = plan.headroom;
    hddsNeeded = drive == null || hdd == null ? null : hddsNeeded(fleet, plan, drive);
    Plan.Prices prices = plan.prices;
    costPerUnitOfWork =
        prices == null || drive == null || hddsNeeded == null
            ? null
            : new Cost(
                prices.node
                    + prices.ofDrives(fleet.hdds.count.mean(), fleet.flashCapacityBytes.mean()),
                (prices.plannedNode + prices.ofDrives(hddsNeeded, (double) drive.bytes)) / scale);
  }

  /**
   * Returns sizes that drives are sold in, from far too small to large enough for both the data and
   * the wear.
   */
  private static List<Long> series(double maxBytes, double bytesForWear) {
    double most = Math.max(LEAST_PEAK_BYTES, maxBytes);
    double bytes =
        SERIES_BYTES
            * Math.pow(2, Math.ceil(DoubleMath.log2(most / PEAK_TO_SMALLEST_DRIVE / SERIES_BYTES)));
    List<Long> sizes = Lists.newArrayList((long) bytes);
    while (bytes < most / FlashShare.ROOMY_SHARE || bytes < bytesForWear) {
      bytes *= 2;
      sizes.add((long) bytes);
    }
    return sizes;
  }

  private static int hddsNeeded(Fleet fleet, Plan plan, Drive drive) {
    double traffic = Math.max(1, fleet.total(Figure.HDD_BYTES));
    double hdfsShare =
        Math.max(
            LEAST_HDFS_SHARE, 1 - CROSSINGS * fleet.total(Figure.WRITTEN_ON_HDD_BYTES) / traffic);
    double overflowShare =
        CROSSINGS * (1 - drive.flashShare) * fleet.total(Figure.WRITTEN_BYTES) / traffic;
    double busy = fleet.hdds.busyDrives.percentile(95) * (hdfsShare + overflowShare);
    return Math.max(1, (int) Math.ceil(busy * plan.scale / (1 - plan.headroom)));
  }
}
