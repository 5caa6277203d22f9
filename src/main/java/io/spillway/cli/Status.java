package io.spillway.cli;

import static io.spillway.metrics.Format.percent;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CaseFormat;
import com.google.common.base.Throwables;
import io.spillway.metrics.Format;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Shows a running node. */
@Command(
    name = "status",
    description = {
      "Shows a node's flash use, spills, wear and heaviest applications.",
      "HTTPS uses Hadoop's ssl-client.xml, and SPNEGO your Kerberos ticket."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  hadoop jar spillway.jar status",
      "  hadoop jar spillway.jar status node17 --watch",
      "  hadoop jar spillway.jar status https://node17:8044 --json"
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Every flash dir is in use or being drained.",
      "1:A flash dir is out of use.",
      "2:Wrong usage.",
      "3:The node could not be read."
    })
final class Status extends Subcommand {
  private static final int EXIT_NODE_UNREADABLE = 3;

  /** Refreshing faster than this would only load the NodeManager's web server. */
  private static final double SHORTEST_INTERVAL_SECONDS = 0.1;

  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Parameters(
      arity = "0..1",
      paramLabel = "NODE",
      description = "A host, host:port or URL. By default, this node.")
  private @Nullable String node;

  @Option(
      names = "--watch",
      description = "Show it again until interrupted. With --json, a line each time.")
  private boolean watch;

  @Option(
      names = "--interval",
      paramLabel = "SECONDS",
      description = "Between refreshes (default: ${DEFAULT-VALUE}).")
  private double seconds = 5;

  @Override
  public Integer call() throws InterruptedException {
    require(
        seconds >= SHORTEST_INTERVAL_SECONDS,
        "--interval must be at least " + SHORTEST_INTERVAL_SECONDS + ".");
    NodeWeb web;
    try {
      web = new NodeWeb(node, NodeConfiguration.read(site));
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      err()
          .println(
              "Could not prepare to read "
                  + (node == null ? "this node" : node)
                  + ": "
                  + Failures.describe(e));
      return EXIT_NODE_UNREADABLE;
    }
    int code = show(web);
    while (watch && !out().checkError()) {
      Thread.sleep((long) (1000 * seconds));
      code = show(web);
    }
    return code;
  }

  private int show(NodeWeb web) throws InterruptedException {
    NodeStatus status;
    try {
      status = new NodeStatus(web.address.toString(), web.attributes());
    } catch (IOException | RuntimeException e) {
      Throwable cause = Throwables.getRootCause(e);
      boolean network =
          cause instanceof SocketException
              || cause instanceof UnknownHostException
              || cause instanceof SocketTimeoutException;
      err()
          .println(
              Format.plain(
                  "Could not read " + web.address + ": " + (network ? cause : e.getMessage())));
      return EXIT_NODE_UNREADABLE;
    }
    if (json) {
      out().println(toJson(status));
    } else {
      out().print(!watch ? "" : Ansi.AUTO.enabled() ? CLEAR_SCREEN : "\n");
      print(status);
    }
    return status.hasLostFlash() ? 1 : 0;
  }

  private void print(NodeStatus status) {
    out().printf("Spillway %s at %s%n%n", Format.plain(status.version), status.node);
    if (status.dirs.stream().noneMatch(dir -> dir.flash)) {
      out()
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
    out().println();
    table(rows);
    printApplications("Most flash held", status.mostFlashHeld);
    printApplications("Most spilled", status.mostOverflowed);
    status.warnings.forEach(warning -> out().printf("%n  %s%n", warning));
  }

  private void printTotals(NodeStatus status) {
    String reasons =
        status.overflowsByReason.entrySet().stream()
            .map(reason ->
                Format.of(CaseFormat.UPPER_CAMEL.to(CaseFormat.UPPER_UNDERSCORE, reason.getKey()))
                    + " "
                    + reason.getValue())
            .collect(joining(", "));
    table(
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
    rows.add(
        Arrays.asList(title, "User", "Holds on flash", "Wrote on flash", "Spilled", "Not placed"));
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
    if (!applications.isEmpty()) {
      out().println();
      table(rows);
    }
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
