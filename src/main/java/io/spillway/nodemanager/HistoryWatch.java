package io.spillway.nodemanager;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Splitter;
import io.spillway.history.Figure;
import io.spillway.history.HistoryWriter;
import io.spillway.history.Minute;
import io.spillway.history.Sampler;
import io.spillway.placement.Ledger;
import io.spillway.placement.Traffic;
import io.spillway.placement.VolumeStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Looks at the node every second, and adds a record to its history every minute. */
final class HistoryWatch {
  private static final long RECORD_NANOS = SECONDS.toNanos(60);

  private final Ledger ledger;
  private final Sampler sampler = new Sampler(System::currentTimeMillis);
  private final HistoryWriter writer;
  private Map<Long, Traffic> trafficByDevice = new HashMap<>();
  private long[] cpuTicks = cpuTicks();
  private long startedAt = System.nanoTime();
  private long peakBytes;

  HistoryWatch(Ledger ledger, HistoryWriter writer) throws IOException {
    this.ledger = ledger;
    this.writer = writer;
    ledger.recordIn(sampler);
    addDevices(new Minute(0));
  }

  synchronized void look() throws IOException {
    peakBytes = Math.max(peakBytes, ledger.temporaryBytes());
    if (System.nanoTime() - startedAt >= RECORD_NANOS) {
      record();
    }
  }

  synchronized void record() throws IOException {
    Minute minute = new Minute(System.currentTimeMillis());
    long now = System.nanoTime();
    minute.add(Figure.SECONDS, (now - startedAt) / 1e9);
    minute.add(Figure.TEMPORARY_BYTES, (double) peakBytes);
    startedAt = now;
    peakBytes = 0;
    addDevices(minute);
    long[] ticks = cpuTicks();
    minute.add(
        Figure.CPU_SHARE, (double) (ticks[0] - cpuTicks[0]) / Math.max(1, ticks[1] - cpuTicks[1]));
    cpuTicks = ticks;
    writer.append(minute, sampler);
  }

  private void addDevices(Minute minute) {
    Map<Long, Traffic> latest = new HashMap<>();
    for (VolumeStatus volume : ledger.status()) {
      if (volume.traffic == Traffic.UNKNOWN || latest.put(volume.device, volume.traffic) != null) {
        continue;
      }
      Traffic done =
          volume.traffic.since(trafficByDevice.getOrDefault(volume.device, volume.traffic));
      Figure.Tier tier = volume.flash ? Figure.Tier.FLASH : Figure.Tier.HDD;
      minute.add(tier.drives, 1);
      minute.add(tier.bytes, (double) (done.readBytes + done.writtenBytes));
      minute.add(tier.operations, (double) done.operations);
      minute.add(tier.busySeconds, done.busyMillis / 1000.0);
      minute.add(Figure.FLASH_CAPACITY_BYTES, volume.flash ? (double) volume.capacityBytes : 0);
    }
    trafficByDevice = latest;
  }

  /** Those spent at work, and all. Waiting for a disk is not work. */
  private static long[] cpuTicks() throws IOException {
    String line = Files.readAllLines(Paths.get("/proc/stat")).get(0);
    long[] ticks =
        Splitter.on(' ')
            .omitEmptyStrings()
            .splitToStream(line)
            .skip(1)
            .limit(8)
            .mapToLong(Long::parseLong)
            .toArray();
    long all = Arrays.stream(ticks).sum();
    return new long[] {all - ticks[3] - ticks[4], all};
  }
}
