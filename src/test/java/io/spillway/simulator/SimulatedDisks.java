package io.spillway.simulator;

import io.spillway.placement.Ceiling;
import io.spillway.placement.Ledger;
import io.spillway.placement.PlacementListener;
import io.spillway.placement.Reading;
import io.spillway.placement.Traffic;
import io.spillway.sizing.ModelledDrive;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * A flash drive and eight hard disks that exist only as numbers, and the ledger that probes them.
 */
final class SimulatedDisks {
  static final int FLASH = 0;
  static final int HDDS = 8;

  /** HDFS keeps each hard disk busy for this share of the time. */
  private static final double HDFS_SHARE = 0.5;

  private static final long HDD_BYTES = 1L << 50;

  final long capacityBytes;
  Ledger ledger;
  double now;

  /** The finished files and the windows on flash. */
  long usedBytes;

  /** The files that are being written there, at an even pace. */
  final Set<TracedFile> growing = new LinkedHashSet<>();

  long peakBytes;

  private double queuedSeconds;
  private double busySeconds;

  SimulatedDisks(long capacityBytes) {
    this.capacityBytes = capacityBytes;
    restart();
  }

  /** Replaces the ledger with one that knows nothing. */
  void restart() {
    Ceiling ceiling = new Ceiling(ModelledDrive.CEILING_SHARE, 0, 0, Ceiling.NO_SIZE);
    ledger =
        new Ledger(
            Collections.nCopies(1 + HDDS, ceiling),
            1,
            new PlacementListener() {},
            () -> (long) (now * 1e9));
    probeHdds();
    probeFlash();
  }

  void keepHddsBusyFor(double seconds) {
    queuedSeconds += seconds / HDDS;
  }

  void passSecond() {
    double done = Math.min(queuedSeconds, 1 - HDFS_SHARE);
    queuedSeconds -= done;
    busySeconds += HDFS_SHARE + done;
    probeHdds();
  }

  void probeFlash() {
    long used = usedBytes;
    for (TracedFile file : growing) {
      used +=
          (long)
              (file.bytes
                  * (now - file.createdAt)
                  / Math.max(1e-9, file.finishedAt - file.createdAt));
    }
    peakBytes = Math.max(peakBytes, used);
    ledger.beginProbe(FLASH);
    ledger.endProbe(FLASH, Reading.of(FLASH, capacityBytes, capacityBytes - used, Traffic.UNKNOWN));
  }

  private void probeHdds() {
    Traffic traffic = new Traffic(0, 0, (long) (1000 * busySeconds), 0);
    for (int hdd = 1; hdd <= HDDS; hdd++) {
      ledger.beginProbe(hdd);
      ledger.endProbe(hdd, Reading.of(hdd, HDD_BYTES, HDD_BYTES / 2, traffic));
    }
  }
}
