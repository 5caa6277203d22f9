package io.spillway.metrics;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Ordering;
import io.spillway.placement.ApplicationStatus;
import io.spillway.placement.Reason;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * Says what single applications did. This stays out of metrics2, where each application would be a
 * new time series on every node.
 */
public final class Applications implements ApplicationsMXBean {
  public static final String NAME = "SpillwayApplications";
  static final int MAX_ROWS = 10;

  private final Supplier<List<ApplicationStatus>> running;

  /** One application, as JMX shows it. */
  public static final class Row {
    private final ApplicationStatus status;

    Row(ApplicationStatus status) {
      this.status = status;
    }

    public String getId() {
      return status.id;
    }

    public String getUser() {
      return status.user;
    }

    public long getFlashHeldBytes() {
      return status.flashHeldBytes;
    }

    public long getFlashWrittenBytes() {
      return status.written(Reason.FLASH_HAS_ROOM);
    }

    public long getSpilledBytes() {
      return status.overflowedBytes();
    }

    public long getUnplacedBytes() {
      return status.written(Reason.NOT_PLACED);
    }
  }

  public Applications(Supplier<List<ApplicationStatus>> running) {
    this.running = running;
  }

  @Override
  public List<Row> getMostFlashHeld() {
    return top(Row::getFlashHeldBytes);
  }

  @Override
  public List<Row> getMostSpilled() {
    return top(Row::getSpilledBytes);
  }

  /** The line for the log when an application has ended. */
  public static String summary(ApplicationStatus app) {
    String who = "Spillway: " + app.id + " of " + Format.plain(app.user) + " wrote ";
    if (app.written(Reason.OBSERVED) > 0) {
      return who
          + Format.bytes((double) app.written(Reason.OBSERVED))
          + " on hard disks; this node has no flash";
    }
    long unplaced = app.written(Reason.NOT_PLACED);
    String why =
        app.writtenBytes.keySet().stream()
            .filter(Reason::isOverflow)
            .sorted(Comparator.comparingLong(app::written).reversed())
            .map(reason ->
                Format.of(reason.name()) + " " + Format.bytes((double) app.written(reason)))
            .collect(joining(", "));
    return who
        + Format.bytes((double) app.written(Reason.FLASH_HAS_ROOM))
        + " on flash and spilled "
        + (why.isEmpty()
            ? "nothing"
            : Format.bytes((double) app.overflowedBytes()) + " to hard disks: " + why)
        + (unplaced == 0
            ? ""
            : "; Spillway did not place another " + Format.bytes((double) unplaced));
  }

  private List<Row> top(ToLongFunction<Row> figure) {
    return Ordering.from(Comparator.comparingLong(figure))
        .greatestOf(
            running.get().stream()
                .map(Row::new)
                .filter(row -> figure.applyAsLong(row) > 0)
                .iterator(),
            MAX_ROWS);
  }
}
