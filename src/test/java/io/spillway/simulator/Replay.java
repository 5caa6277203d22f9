package io.spillway.simulator;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multiset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Plays a trace to the real ledger and policy in order of time, and restarts them now and then. */
final class Replay {
  private static final int SECONDS_BETWEEN_RESTARTS = 5 * 3600;

  private final SimulatedDisks disks;
  private final Outcome outcome;
  private final Map<TracedApp, SimulatedApp> running = new LinkedHashMap<>();
  private final Multiset<TracedApp> filesLeft = HashMultiset.create();
  private final ListMultimap<Double, Runnable> events =
      MultimapBuilder.treeKeys().arrayListValues().build();

  private Replay(List<TracedFile> trace, long capacityBytes) {
    disks = new SimulatedDisks(capacityBytes);
    outcome = new Outcome(trace);
    double start = trace.stream().mapToDouble(file -> file.createdAt).min().getAsDouble();
    for (TracedFile file : trace) {
      filesLeft.add(file.app);
      events.put(file.createdAt, () -> appOf(file).create(file));
      events.put(file.finishedAt, () -> appOf(file).finish(file));
      if (file.isOutput()) {
        events.put(file.wantedAt, () -> appOf(file).want(file));
      }
      events.put(file.readAt, () -> appOf(file).read(file));
      events.put(file.deletedAt, () -> delete(file));
    }
    long seconds = 0;
    for (Map.Entry<Double, Runnable> event : events.entries()) {
      for (; start + seconds <= event.getKey(); seconds++) {
        disks.now = start + seconds;
        passSecond(seconds);
      }
      disks.now = event.getKey();
      disks.probeFlash();
      event.getValue().run();
    }
  }

  static Outcome of(List<TracedFile> trace, long capacityBytes) {
    return new Replay(trace, capacityBytes).outcome;
  }

  private void passSecond(long seconds) {
    if (seconds % SECONDS_BETWEEN_RESTARTS == 0) {
      restart();
    }
    disks.probeFlash();
    disks.passSecond();
    running.values().forEach(SimulatedApp::passSecond);
  }

  private void restart() {
    disks.restart();
    running.values().forEach(SimulatedApp::restart);
    disks.probeFlash();
    for (int volume = 0; volume <= SimulatedDisks.HDDS; volume++) {
      Map<String, Long> found = new HashMap<>();
      for (SimulatedApp app : running.values()) {
        app.scan(volume, found);
      }
      disks.ledger.beginScan(volume);
      disks.ledger.endScan(volume, found);
    }
  }

  private SimulatedApp appOf(TracedFile file) {
    return running.computeIfAbsent(file.app, app -> new SimulatedApp(app, disks, outcome));
  }

  private void delete(TracedFile file) {
    appOf(file).delete(file);
    if (filesLeft.remove(file.app, 1) == 1) {
      running.remove(file.app).end();
    }
  }
}
