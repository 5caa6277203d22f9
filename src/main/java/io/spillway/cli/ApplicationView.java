package io.spillway.cli;

import com.google.common.base.Enums;
import com.google.common.math.LongMath;
import com.google.gson.Gson;
import io.spillway.metrics.Lookups;
import io.spillway.protocol.Reason;
import io.spillway.protocol.WrittenBytes;
import io.spillway.text.Format;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What {@code status --app} shows. Its fields are that command's JSON. */
final class ApplicationView {
  final String id;
  String user = "";
  @Nullable NodeSurvey nodes;

  /** The nodes that remember it, and those of them on which it is still running. */
  int foundOn;

  int runningOn;
  long flashHeldBytes;
  long movedBytes;
  final Map<String, Long> writtenBytes = new TreeMap<>();

  /** Those on which it has spilled most. */
  List<OnNode> worstNodes = new ArrayList<>();

  static final class OnNode {
    final String node;
    final long spilledBytes;
    final String summary;

    OnNode(String node, WrittenBytes written) {
      this.node = node;
      spilledBytes = written.overflowed();
      summary = written.describe();
    }
  }

  ApplicationView(String id) {
    this.id = id;
  }

  Optional<Lookups.Found> ask(NodeWeb.Visit node) throws IOException, InterruptedException {
    return Optional.ofNullable(
        new Gson().fromJson(node.lookUp(Lookups.APPLICATION + id), Lookups.Found.class));
  }

  void add(String node, Lookups.Found found) {
    user = found.user;
    foundOn++;
    runningOn += found.running ? 1 : 0;
    flashHeldBytes += found.flashHeldBytes;
    movedBytes = LongMath.saturatedAdd(movedBytes, found.movedBytes);
    found.writtenBytes.forEach(
        (reason, bytes) -> writtenBytes.merge(reason, bytes, LongMath::saturatedAdd));
    worstNodes.add(new OnNode(node, written(found.writtenBytes)));
  }

  void finish(NodeSurvey survey) {
    nodes = survey;
    worstNodes = FleetStatus.top(worstNodes, node -> node.spilledBytes);
  }

  /** The lines that say why it was slow. */
  List<String> lines() {
    if (foundOn == 0) {
      return Arrays.asList(
          "No node that answered knows "
              + id
              + ". A node forgets an application a day after its end, and when it restarts.");
    }
    WrittenBytes all = written(writtenBytes);
    long observed = all.of(Reason.OBSERVED);
    all.reasons().remove(Reason.OBSERVED);
    List<String> lines = new ArrayList<>();
    lines.add(id + " of " + user + ", on " + foundOn + " node(s), " + all.describe() + ".");
    if (observed > 0) {
      lines.add(
          "It wrote another " + Format.bytes((double) observed) + " on nodes that have no flash.");
    }
    if (movedBytes > 0) {
      lines.add(
          Format.bytes((double) movedBytes)
              + " of its output was later moved from flash to hard disks.");
    }
    lines.add(
        runningOn == 0
            ? "It has ended."
            : "It is running on "
                + runningOn
                + " node(s), and holds "
                + Format.bytes((double) flashHeldBytes)
                + " on flash.");
    worstNodes.forEach(node -> lines.add("  On " + node.node + " it " + node.summary));
    return lines;
  }

  /** A newer node may know more reasons. */
  private static WrittenBytes written(Map<String, Long> byName) {
    WrittenBytes written = new WrittenBytes();
    byName.forEach((name, bytes) ->
        written.add(Enums.getIfPresent(Reason.class, name).or(Reason.NOT_PLACED), bytes));
    return written;
  }
}
