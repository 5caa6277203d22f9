package io.spillway.metrics;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Histogram;
import com.codahale.metrics.MetricRegistry;
import com.google.common.base.CaseFormat;
import io.spillway.placement.PlacementListener;
import io.spillway.protocol.Fault;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Reason;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Spillway's counters. */
public final class Metrics implements PlacementListener {
  private static final Logger LOG = LoggerFactory.getLogger(Metrics.class);
  private static final long LOG_AGAIN_NANOS = TimeUnit.HOURS.toNanos(1);

  final MetricRegistry registry = new MetricRegistry();
  final Histogram decisionNanos = registry.histogram("DecisionNanos");

  private final Map<Event, Counter> events = counters(Event.class, "", "");
  private final Map<Fault, Counter> faults = counters(Fault.class, "", "Faults");
  private final Map<Reason, Counter> overflowsByReason = new EnumMap<>(Reason.class);
  private final Counter keptOnHdd = registry.counter("KeptOnHddAllocations");
  private final Flow flash = new Flow("Flash", "FlashAllocatedBytes");
  private final Flow overflowed = new Flow("Spilled", "SpilledBytes");
  private final Flow observed = new Flow("Observed", "ObservedBytes");
  private final Map<Object, Long> loggedAt = new HashMap<>();

  /** The files and bytes that went to one tier, in all and by kind. */
  private final class Flow {
    final Counter allocations;
    final Counter bytes;
    final Map<Kind, Counter> allocationsByKind;
    final Map<Kind, Counter> bytesByKind;

    Flow(String tier, String bytesName) {
      allocations = registry.counter(tier + "Allocations");
      bytes = registry.counter(bytesName);
      allocationsByKind = counters(Kind.class, tier, "Allocations");
      bytesByKind = counters(Kind.class, tier, "Bytes");
    }
  }

  public Metrics() {
    for (Reason reason : Reason.values()) {
      if (reason.isOverflow()) {
        overflowsByReason.put(reason, registry.counter("Spills" + camelCase(reason)));
      }
    }
  }

  @Override
  public void allocated(Kind kind, Reason reason, long files) {
    if (reason == Reason.KEPT_ON_HDD || reason == Reason.NOT_PLACED) {
      keptOnHdd.inc(files);
      return;
    }
    Flow flow = flowOf(reason);
    flow.allocations.inc(files);
    add(flow.allocationsByKind, kind, files);
    add(overflowsByReason, reason, files);
  }

  @Override
  public void wrote(Kind kind, Reason reason, long bytes) {
    if (reason == Reason.NOT_PLACED) {
      count(Event.UNPLACED_BYTES, bytes);
    } else if (reason != Reason.KEPT_ON_HDD) {
      Flow flow = flowOf(reason);
      flow.bytes.inc(bytes);
      add(flow.bytesByKind, kind, bytes);
    }
  }

  @Override
  public void rescued(long bytes) {
    count(Event.RESCUED_FILES, 1);
    count(Event.RESCUED_BYTES, bytes);
  }

  @Override
  public void moved(long bytes) {
    count(Event.MOVED_FILES, 1);
    count(Event.MOVED_BYTES, bytes);
  }

  public void count(Event event, long amount) {
    add(events, event, amount);
  }

  public void decided(long startNanos) {
    decisionNanos.update(System.nanoTime() - startNanos);
  }

  /** Counts what an agent reports, and logs it for the agent, which must stay silent. */
  @Override
  public void fault(Fault fault, long times, String containerId) {
    add(faults, fault, times);
    if (fault != Fault.UNANSWERED && fault != Fault.RESCUE_FAILED) {
      count(Event.HOOKS_FAILED, times);
    }
    if (isDueInLog(fault)) {
      LOG.warn("Spillway in {}: {}", containerId, fault.meaning());
    }
  }

  /** Counts a connection that was closed for this reason. */
  public void refused(String reason) {
    count(Event.CLIENTS_REFUSED, 1);
    if (isDueInLog(Event.CLIENTS_REFUSED)) {
      LOG.warn("Spillway refused a client: {}", reason);
    }
  }

  /** Counts a shuffle service that is not of a version that Spillway knows. */
  public void unmatched(String service, Throwable cause) {
    count(Event.SHUFFLE_SERVICES_UNMATCHED, 1);
    LOG.warn(
        "Spillway does not match {}, so its fetches are served without reading ahead",
        service,
        cause);
  }

  /** Counts a failure of Spillway's own. Each {@code task} is logged at most once an hour. */
  public void failed(String task, Throwable cause) {
    count(Event.INTERNAL_ERRORS, 1);
    if (isDueInLog(task)) {
      LOG.warn("Spillway could not {}", task, cause);
    }
  }

  private Flow flowOf(Reason reason) {
    return reason == Reason.OBSERVED ? observed : reason.isOverflow() ? overflowed : flash;
  }

  private synchronized boolean isDueInLog(Object topic) {
    long now = System.nanoTime();
    Long last = loggedAt.get(topic);
    boolean due = last == null || now - last > LOG_AGAIN_NANOS;
    if (due) {
      loggedAt.put(topic, now);
    }
    return due;
  }

  private <E extends Enum<E>> Map<E, Counter> counters(Class<E> type, String before, String after) {
    Map<E, Counter> counters = new EnumMap<>(type);
    for (E value : type.getEnumConstants()) {
      counters.put(value, registry.counter(before + camelCase(value) + after));
    }
    return counters;
  }

  private static <E> void add(Map<E, Counter> counters, E key, long amount) {
    Counter counter = counters.get(key);
    if (counter != null) {
      counter.inc(amount);
    }
  }

  private static String camelCase(Enum<?> value) {
    return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, value.name());
  }
}
