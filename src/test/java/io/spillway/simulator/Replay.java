package io.spillway.simulator;

import com.google.common.collect.ImmutableList;
import io.spillway.sizing.ModelledDrive;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/** Plays every file of a trace to a {@link ModelledDrive}, in order of time. */
final class Replay {
  private static final double POLL_SECONDS = 5;

  private final ModelledDrive drive;
  private final Map<String, Integer> filesLeft = new HashMap<>();
  private final Map<String, Double> busyUntil = new HashMap<>();
  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private double now;
  private double polledAt;
  private int sequence;

  /** The files that got flash. */
  final List<TracedFile> onFlash = new ArrayList<>();

  private final class Event implements Comparable<Event> {
    final double at;
    final int order = sequence++;
    final Runnable action;

    Event(double at, Runnable action) {
      this.at = at;
      this.action = action;
    }

    @Override
    public int compareTo(Event other) {
      return at != other.at ? Double.compare(at, other.at) : Integer.compare(order, other.order);
    }
  }

  Replay(List<TracedFile> trace, long capacityBytes) {
    drive = new ModelledDrive(capacityBytes);
    for (TracedFile file : trace) {
      filesLeft.merge(file.app, 1, Integer::sum);
      busyUntil.merge(file.app, file.finishedAt, Math::max);
      at(file.createdAt, () -> create(file));
    }
    while (!events.isEmpty()) {
      Event event = events.remove();
      now = event.at;
      drive.advanceTo(now);
      if (now - polledAt >= POLL_SECONDS) {
        polledAt = now;
        drive.poll(app -> now < busyUntil.get(app));
      }
      event.action.run();
    }
  }

  private void at(double time, Runnable action) {
    events.add(new Event(time, action));
  }

  private void create(TracedFile file) {
    ModelledDrive.Placed placed = drive.create(file.app, file.kind, file.hintBytes, file.bytes);
    if (placed.isOnFlash()) {
      onFlash.add(file);
    }
    at(file.finishedAt, () -> finish(file, placed));
  }

  private void finish(TracedFile file, ModelledDrive.Placed placed) {
    drive.finish(placed);
    if (file.promoted) {
      drive.promote(placed);
    }
    at(Math.max(now, file.deletedAt), () -> delete(file, placed));
  }

  private void delete(TracedFile file, ModelledDrive.Placed placed) {
    drive.delete(placed);
    if (filesLeft.merge(file.app, -1, Integer::sum) == 0) {
      drive.end(file.app, ImmutableList.of());
    }
  }
}
