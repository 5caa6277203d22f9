package io.spillway.cli;

import static io.spillway.text.Format.percent;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CaseFormat;
import com.google.common.collect.ImmutableList;
import io.spillway.text.Format;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Prints what {@code status} has found, for people. */
final class StatusPrinter {
  private final Subcommand command;

  StatusPrinter(Subcommand command) {
    this.command = command;
  }

  void print(FleetStatus fleet, NodeSurvey nodes) {
    command.out().printf("Spillway on %d node(s)%n%n", nodes.answered);
    double written =
        (double) fleet.flashWrittenBytes
            + (double) fleet.spilledBytes
            + (double) fleet.unplacedBytes;
    command.table(
        Arrays.asList(
            Arrays.asList(
                "Flash used",
                bytes(fleet.flashUsedBytes) + " of " + bytes(fleet.flashCeilingBytes)),
            Arrays.asList(
                "On flash",
                percent(fleet.flashWrittenBytes / Math.max(1, written))
                    + " of "
                    + Format.bytes(written)
                    + " written since each node started"),
            Arrays.asList("Spilled", bytes(fleet.spilledBytes)),
            Arrays.asList("Not placed", bytes(fleet.unplacedBytes))));
    List<List<String>> rows = new ArrayList<>();
    for (FleetStatus.Node node : fleet.worstNodes) {
      rows.add(
          Arrays.asList(
              node.node,
              bytes(node.spilledBytes),
              node.flashShare == null ? "" : percent(node.flashShare),
              bytes(node.flashUsedBytes) + " of " + bytes(node.flashCeilingBytes)));
    }
    printUnlessEmpty(Arrays.asList("Worst nodes", "Spilled", "On flash", "Flash used"), rows);
    printApplications("Heaviest applications", fleet.heaviestApplications);
    printApplications("Heaviest users", fleet.heaviestUsers);
    List<String> problems = new ArrayList<>();
    fleet.nodesWithLostFlash.forEach(
        node -> problems.add(node + " has a flash dir that is out of use"));
    problems.addAll(nodes.problems());
    fleet.warnings.forEach(
        (node, warnings) -> problems.add(node + ": " + String.join(" ", warnings)));
    printProblems(problems);
  }

  void print(ApplicationView app, NodeSurvey nodes) {
    app.lines().forEach(line -> command.out().println(Format.plain(line)));
    printProblems(nodes.problems());
  }

  private void printProblems(List<String> problems) {
    if (!problems.isEmpty()) {
      command.out().println();
    }
    problems.forEach(problem -> command.out().println("  " + Format.plain(problem)));
  }

  private void printUnlessEmpty(List<String> heading, List<List<String>> rows) {
    if (!rows.isEmpty()) {
      command.out().println();
      command.table(ImmutableList.<List<String>>builder().add(heading).addAll(rows).build());
    }
  }

  void print(NodeStatus status) {
    command.out().printf("Spillway %s at %s%n%n", Format.plain(status.version), status.node);
    if (status.dirs.stream().noneMatch(dir -> dir.flash)) {
      command
          .out()
          .printf(
              "  No flash dir is set. %s of temporary data has been observed.%n",
              bytes(status.observedBytes));
    } else {
      printTotals(status);
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(Arrays.asList("Dir", "Tier", "State", "Used", "Ceiling", "Wear"));
    for (NodeStatus.Dir dir : status.dirs) {
      rows.add(
          Arrays.asList(
              dir.dir,
              dir.flash ? "flash" : "hdd",
              dir.state(),
              bytes(dir.usedBytes),
              bytes(dir.ceilingBytes),
              wear(dir)));
    }
    command.out().println();
    command.table(rows);
    printApplications("Most flash held", status.mostFlashHeld);
    printApplications("Most spilled", status.mostOverflowed);
    status.warnings.forEach(warning -> command.out().printf("%n  %s%n", warning));
  }

  private void printTotals(NodeStatus status) {
    String reasons =
        status.overflowsByReason.entrySet().stream()
            .map(reason ->
                Format.of(CaseFormat.UPPER_CAMEL.to(CaseFormat.UPPER_UNDERSCORE, reason.getKey()))
                    + " "
                    + reason.getValue())
            .collect(joining(", "));
    command.table(
        Arrays.asList(
            Arrays.asList(
                "Flash used",
                bytes(status.flashUsedBytes)
                    + " of "
                    + bytes(status.flashCeilingBytes)
                    + "; peak "
                    + bytes(status.flashPeakBytes)),
            Arrays.asList(
                "On flash",
                status.flashShare == null
                    ? "nothing has been written yet"
                    : percent(status.flashShare)
                        + " of "
                        + bytes(
                            status.flashWrittenBytes
                                + status.overflowedBytes
                                + status.unplacedBytes)
                        + " written since start"),
            Arrays.asList(
                "Not placed",
                bytes(status.unplacedBytes)
                    + " written on hard disks by means that Spillway does not steer"),
            Arrays.asList("Files spilled", reasons.isEmpty() ? "none" : reasons),
            Arrays.asList(
                "Files moved",
                status.rescuedFiles + " in mid-write, " + status.movedFiles + " later"),
            Arrays.asList(
                "Read ahead",
                bytes(status.windowServedBytes)
                    + " served from windows, "
                    + bytes(status.windowWastedBytes)
                    + " in vain; "
                    + status.hddReadsSaved
                    + " hard-disk reads saved")));
  }

  private void printApplications(String title, List<NodeStatus.Application> applications) {
    List<List<String>> rows = new ArrayList<>();

    for (NodeStatus.Application app : applications) {
      rows.add(
          Arrays.asList(
              app.id,
              app.user,
              bytes(app.flashHeldBytes),
              bytes(app.flashWrittenBytes),
              bytes(app.overflowedBytes),
              bytes(app.unplacedBytes)));
    }
    printUnlessEmpty(
        Arrays.asList(title, "User", "Holds on flash", "Wrote on flash", "Spilled", "Not placed"),
        rows);
  }

  private static String wear(NodeStatus.Dir dir) {
    if (!dir.flash || dir.capacityBytes == 0) {
      return "";
    }
    String budget =
        dir.writeBudgetSpent > 0 ? "; " + percent(dir.writeBudgetSpent) + " of a day's budget" : "";
    return Format.number((double) dir.writtenSinceBootBytes / dir.capacityBytes)
        + " drive writes since boot"
        + budget;
  }

  private static String bytes(long bytes) {
    return Format.bytes((double) bytes);
  }
}
