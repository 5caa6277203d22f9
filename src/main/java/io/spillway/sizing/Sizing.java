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
 * The answer for a fleet and a plan. Its fields are the report's JSON. Bytes are those of one
 * planned node; loads are as measured.
 */
public final class Sizing {
  private static final double DAY_SECONDS = 86_400;
  private static final double SERIES_BYTES = 400e9;

  /**
   * The least of the hard disks' load that is put down to HDFS. The page cache hides some temporary
   * traffic, so subtracting all of it can leave too little. Twitter saw 6 of 37 MB/s remain.
   */
  private static final double LEAST_LASTING_LOAD = 0.16;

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

    Levels(Spread spread, double scale) {
      p50 = spread.percentile(50) * scale;
      p95 = spread.percentile(95) * scale;
      p999 = spread.percentile(99.9) * scale;
      max = spread.max() * scale;
    }
  }

  static final class Period extends Levels {
    final long startMillis;

    Period(long startMillis, Spread spread, double scale) {
      super(spread, scale);
      this.startMillis = startMillis;
    }
  }

  static final class Drive {
    final long bytes;
    final double flashShare;
    final double driveWritesPerDay;

    Drive(long bytes, double flashShare, double writtenBytesPerDay) {
      this.bytes = bytes;
      this.flashShare = flashShare;
      driveWritesPerDay = flashShare * writtenBytesPerDay / bytes;
    }
  }

  static final class Rate {
    final double mean;
    final double p95;

    Rate(Spread spread) {
      mean = spread.mean();
      p95 = spread.percentile(95);
    }
  }

  /** That of one drive. */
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

  /** The unit is the work of one of today's nodes. */
  static final class Cost {
    final double today;
    final double planned;

    Cost(double today, double planned) {
      this.today = today;
      this.planned = planned;
    }
  }

  /** Takes who is to hear what share of the drive sizes has been replayed. */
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
        .forEach(
            (period, spread) ->
                temporaryBytesOverTime.add(
                    new Period(period * fleet.timeline.periodMillis, spread, scale)));
    double written = fleet.total(Figure.WRITTEN_BYTES);
    writtenBytesPerDay = written / nodeDays * scale;
    enduranceBytesOverFiveYears = writtenBytesPerDay * 365 * 5;
    measuredFlashShare = written > 0 ? 1 - fleet.total(Figure.WRITTEN_ON_HDD_BYTES) / written : 0;
    wantedFlashShare = plan.wantedFlashShare;
    ratedDriveWritesPerDay = plan.ratedDriveWritesPerDay;
    Set<Long> sizes =
        new TreeSet<>(
            plan.driveBytes.isEmpty()
                ? series(temporaryBytes.max, writtenBytesPerDay / ratedDriveWritesPerDay)
                : plan.driveBytes);
    for (long bytes : sizes) {
      drives.add(
          new Drive(bytes, FlashShare.predict(fleet.days, bytes, scale), writtenBytesPerDay));
      progress.accept((double) drives.size() / sizes.size());
    }
    Drive drive =
        drives.stream()
            .filter(
                each ->
                    written > 0
                        && each.flashShare >= plan.wantedFlashShare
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
   * Sizes that drives are sold in, from far too small to large enough for the data and the wear.
   */
  private static List<Long> series(double maxBytes, double enduringBytes) {
    double most = Math.max(32e6, maxBytes);
    double bytes = SERIES_BYTES * Math.pow(2, Math.ceil(DoubleMath.log2(most / 32 / SERIES_BYTES)));
    List<Long> sizes = Lists.newArrayList((long) bytes);
    while (bytes < most / FlashShare.ROOMY_SHARE || bytes < enduringBytes) {
      bytes *= 2;
      sizes.add((long) bytes);
    }
    return sizes;
  }

  // A temporary byte crosses a hard disk twice: it is written, and read back.
  private static int hddsNeeded(Fleet fleet, Plan plan, Drive drive) {
    double traffic = Math.max(1, fleet.total(Figure.HDD_BYTES));
    double lasting =
        Math.max(LEAST_LASTING_LOAD, 1 - 2 * fleet.total(Figure.WRITTEN_ON_HDD_BYTES) / traffic);
    double spilled = 2 * (1 - drive.flashShare) * fleet.total(Figure.WRITTEN_BYTES) / traffic;
    double busy = fleet.hdds.busyDrives.percentile(95) * (lasting + spilled);
    return Math.max(1, (int) Math.ceil(busy * plan.scale / (1 - plan.headroom)));
  }
}
