package io.spillway.metrics;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Ordering;
import io.spillway.placement.ApplicationStatus;
import io.spillway.text.Format;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * Says what single applications and users did. This stays out of metrics2, where each would be a
 * new time series on every node.
 */
public final class Applications implements ApplicationsMXBean {
  public static final String NAME = "SpillwayApplications";
  static final int MAX_ROWS = 10;

  /** Few nodes run more applications at once, so sums over nodes are seldom short of any. */
  private static final int MAX_HEAVIEST = 100;

  private final Supplier<List<ApplicationStatus>> running;

  /** One application, as JMX shows it. */
  public static final class Row extends Usage {
    private final ApplicationStatus status;

    Row(ApplicationStatus status) {
      this.status = status;
      add(status);
    }

    public String getId() {
      return status.id;
    }

    public String getUser() {
      return status.user;
    }
  }

  public Applications(Supplier<List<ApplicationStatus>> running) {
    this.running = running;
  }

  @Override
  public List<Row> getMostFlashHeld() {
    return top(rows(), Usage::getFlashHeldBytes, MAX_ROWS);
  }

  @Override
  public List<Row> getMostSpilled() {
    return top(rows(), Usage::getSpilledBytes, MAX_ROWS);
  }

  @Override
  public List<Row> getHeaviest() {
    return new ArrayList<>(heaviest(rows(), MAX_HEAVIEST));
  }

  @Override
  public Map<String, Usage> getTopUsers() {
    Map<String, Usage> users = new TreeMap<>();
    running.get().forEach(app -> users.computeIfAbsent(app.user, unused -> new Usage()).add(app));
    users.values().retainAll(heaviest(users.values(), MAX_ROWS));
    return users;
  }

  /** The line for the log when an application has ended. */
  public static String summary(ApplicationStatus app) {
    return "Spillway: " + app.id + " of " + Format.plain(app.user) + ' ' + app.written.describe();
  }

  private List<Row> rows() {
    return running.get().stream().map(Row::new).collect(toList());
  }

  private static <T extends Usage> Set<T> heaviest(Collection<T> all, int ofEach) {
    Set<T> both = new LinkedHashSet<>(top(all, Usage::getFlashHeldBytes, ofEach));
    both.addAll(top(all, Usage::getSpilledBytes, ofEach));
    return both;
  }

  private static <T extends Usage> List<T> top(
      Collection<T> all, ToLongFunction<T> figure, int count) {
    return Ordering.from(Comparator.comparingLong(figure))
        .greatestOf(all.stream().filter(each -> figure.applyAsLong(each) > 0).iterator(), count);
  }
}
