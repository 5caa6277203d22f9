package io.spillway.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.spillway.placement.Ceiling;
import io.spillway.placement.Ledger;
import io.spillway.placement.Reading;
import io.spillway.placement.Traffic;
import org.apache.hadoop.metrics2.impl.MetricsCollectorImpl;
import org.junit.jupiter.api.Test;

final class PublisherTest {
  private final Ceiling ceiling = new Ceiling(1, 0, 0, Ceiling.NO_SIZE);
  private final Metrics metrics = new Metrics();
  private final Ledger ledger = new Ledger(ImmutableList.of(ceiling), 1, metrics, () -> 0);

  @Test
  void aVolumeIsPublishedAsDrainedOnlyAfterAnEmptyScan() {
    ledger.endProbe(0, Reading.of(0, 1000, 1000, Traffic.UNKNOWN));
    ledger.configure(0, ceiling, true);
    assertThat(volumeGauge("VolumeDrained")).isZero();

    ledger.beginScan(0);
    ledger.endScan(0, ImmutableMap.of());
    assertThat(volumeGauge("VolumeDrained")).isOne();
  }

  private int volumeGauge(String name) {
    MetricsCollectorImpl collector = new MetricsCollectorImpl();
    new Publisher(metrics, ImmutableList.of("/flash"), ledger::status).getMetrics(collector, true);
    return Iterables.find(
            collector.getRecords().get(1).metrics(), metric -> metric.name().equals(name))
        .value()
        .intValue();
  }
}
