package io.spillway.cli;

import com.google.common.collect.Ordering;
import com.google.common.math.LongMath;
import io.spillway.cli.NodeStatus.Application;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What {@code status} shows of many nodes. Its fields are that command's JSON. */
final class FleetStatus {
  private static final int MAX_ROWS = 10;

  @Nullable NodeSurvey nodes;
  long flashUsedBytes;
  long flashCeilingBytes;
  long flashWrittenBytes;
  long spilledBytes;
  long unplacedBytes;
  final Set<String> nodesWithLostFlash = new TreeSet<>();
  final Map<String, List<String>> warnings = new TreeMap<>();

  /** Those that have spilled most since they started. */
  List<Node> worstNodes = new ArrayList<>();

  List<Application> heaviestApplications = new ArrayList<>();
  List<Application> heaviestUsers = new ArrayList<>();

  private final transient Map<String, Application> applications = new HashMap<>();
  private final transient Map<String, Application> users = new HashMap<>();

  static final class Node {
    final String node;
    final long flashUsedBytes;
    final long flashCeilingBytes;
    final long spilledBytes;
    final @Nullable Double flashShare;

    Node(NodeStatus status) {
      node = status.node;
      flashUsedBytes = status.flashUsedBytes;
      flashCeilingBytes = status.flashCeilingBytes;
      spilledBytes = status.overflowedBytes;
      flashShare = status.flashShare;
    }
  }

  void add(NodeStatus node) {
    flashUsedBytes += node.flashUsedBytes;
    flashCeilingBytes += node.flashCeilingBytes;
    flashWrittenBytes = LongMath.saturatedAdd(flashWrittenBytes, node.flashWrittenBytes);
    spilledBytes = LongMath.saturatedAdd(spilledBytes, node.overflowedBytes);
    unplacedBytes = LongMath.saturatedAdd(unplacedBytes, node.unplacedBytes);
    if (node.hasLostFlash()) {
      nodesWithLostFlash.add(node.node);
    }
    if (!node.warnings.isEmpty()) {
      warnings.put(node.node, node.warnings);
    }
    worstNodes.add(new Node(node));
    for (Application app : node.heaviest) {
      applications.computeIfAbsent(app.id, id -> Application.named(id, app.user)).add(app);
      users.computeIfAbsent(app.user, user -> Application.named("", user)).add(app);
    }
  }

  void finish(NodeSurvey survey) {
    nodes = survey;
    worstNodes = top(worstNodes, node -> node.spilledBytes);
    heaviestApplications = heaviest(applications.values());
    heaviestUsers = heaviest(users.values());
  }

  /** Those that hold the most flash, and then those that have spilled the most. */
  private static List<Application> heaviest(Collection<Application> all) {
    Set<Application> both = new LinkedHashSet<>(top(all, app -> app.flashHeldBytes));
    both.addAll(top(all, app -> app.overflowedBytes));
    return new ArrayList<>(both);
  }

  static <T> List<T> top(Collection<T> all, ToLongFunction<T> figure) {
    return Ordering.from(Comparator.comparingLong(figure))
        .greatestOf(all.stream().filter(each -> figure.applyAsLong(each) > 0).iterator(), MAX_ROWS);
  }
}
