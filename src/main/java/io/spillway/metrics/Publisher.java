package io.spillway.metrics;

import static java.util.stream.Collectors.toList;

import com.codahale.metrics.Snapshot;
import io.spillway.placement.VolumeStatus;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.hadoop.metrics2.MetricsCollector;
import org.apache.hadoop.metrics2.MetricsInfo;
import org.apache.hadoop.metrics2.MetricsRecordBuilder;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.lib.Interns;

/**
 * Hands the metrics to Hadoop's metrics2, which serves JMX, /prom and every sink: one record for
 * the node, then one for each volume.
 */
public final class Publisher implements MetricsSource {
  public static final String NAME = "Spillway";

  private final Metrics metrics;
  private final List<String> dirs;
  private final Supplier<List<VolumeStatus>> volumes;
  private final String version = Version.get();

  public Publisher(Metrics metrics, List<String> dirs, Supplier<List<VolumeStatus>> volumes) {
    this.metrics = metrics;
    this.dirs = dirs;
    this.volumes = volumes;
  }

  @Override
  public void getMetrics(MetricsCollector collector, boolean all) {
    List<VolumeStatus> status = volumes.get();
    MetricsRecordBuilder node = record(collector).tag(info("Version"), version);
    addFlashTotals(node, status.stream().filter(volume -> volume.flash).collect(toList()));
    metrics
        .registry
        .getCounters()
        .forEach((name, counter) -> node.addCounter(info(name), counter.getCount()));
    Snapshot nanos = metrics.decisionNanos.getSnapshot();
    node.addCounter(info("Decisions"), metrics.decisionNanos.getCount())
        .addGauge(info("DecisionMedianMicros"), nanos.getMedian() / 1000)
        .addGauge(info("DecisionP99Micros"), nanos.get99thPercentile() / 1000)
        .addGauge(info("DecisionMaxMicros"), nanos.getMax() / 1000.0);
    for (int index = 0; index < status.size(); index++) {
      addVolume(record(collector), dirs.get(index), status.get(index));
    }
  }

  private static void addFlashTotals(MetricsRecordBuilder node, List<VolumeStatus> flash) {
    node.addGauge(info("FlashCapacityBytes"), byDrive(flash, volume -> volume.capacityBytes))
        .addGauge(info("FlashCeilingBytes"), byBudget(flash, volume -> volume.ceilingBytes))
        .addGauge(info("FlashUsedBytes"), byBudget(flash, volume -> volume.usedBytes))
        .addGauge(info("FlashPeakBytes"), byBudget(flash, volume -> volume.peakBytes))
        .addGauge(info("FlashReservedBytes"), sum(flash, volume -> volume.reservedBytes))
        .addGauge(info("FlashWindowBytes"), sum(flash, volume -> volume.windowBytes))
        .addGauge(info("FlashVolumes"), flash.size())
        .addGauge(info("FlashVolumesDraining"), sum(flash, volume -> volume.draining ? 1 : 0))
        .addGauge(info("FlashVolumesUsable"), sum(flash, volume -> volume.usable ? 1 : 0));
  }

  private static void addVolume(MetricsRecordBuilder record, String dir, VolumeStatus volume) {
    record
        .tag(info("Dir"), dir)
        .tag(info("Tier"), volume.flash ? "flash" : "hdd")
        .tag(info("Health"), volume.health.name())
        .addGauge(info("VolumeUsable"), volume.usable ? 1 : 0)
        .addGauge(info("VolumeCapacityBytes"), volume.capacityBytes)
        .addGauge(info("VolumeCeilingBytes"), volume.ceilingBytes)
        .addGauge(info("VolumeUsedBytes"), volume.usedBytes)
        .addGauge(info("VolumeReservedBytes"), volume.reservedBytes)
        .addGauge(info("VolumeDraining"), volume.draining ? 1 : 0)
        .addGauge(info("VolumeDrained"), volume.drained ? 1 : 0)
        .addGauge(info("VolumeApplications"), volume.applications)
        .addCounter(info("VolumeDeviceWrittenBytes"), volume.traffic.writtenBytes)
        .addGauge(info("VolumePeakBytes"), volume.peakBytes)
        .addGauge(info("VolumeWriteBudgetPercent"), 100 * volume.writeBudgetSpent);
  }

  /** Dirs on one filesystem share a percentage ceiling, but each has its own size ceiling. */
  private static long byBudget(List<VolumeStatus> flash, ToLongFunction<VolumeStatus> figure) {
    boolean sized = flash.stream().anyMatch(volume -> volume.sizeCeiling);
    return sized ? sum(flash, figure) : byDrive(flash, figure);
  }

  private static long byDrive(List<VolumeStatus> flash, ToLongFunction<VolumeStatus> figure) {
    Set<Long> devices = new HashSet<>();
    return sum(flash, volume -> devices.add(volume.device) ? figure.applyAsLong(volume) : 0);
  }

  private static long sum(List<VolumeStatus> flash, ToLongFunction<VolumeStatus> figure) {
    return flash.stream().mapToLong(figure).sum();
  }

  private static MetricsRecordBuilder record(MetricsCollector collector) {
    return collector.addRecord(NAME).setContext("yarn");
  }

  private static MetricsInfo info(String name) {
    return Interns.info(name, name);
  }
}
