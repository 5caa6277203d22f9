package io.spillway.cli;

import static java.util.concurrent.TimeUnit.HOURS;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Shows a running node, many nodes, or one application on them. */
@Command(
    name = "status",
    description = {
      "Shows flash use, spills, wear and the heaviest applications, of one node or summed over many.",
      "HTTPS uses Hadoop's ssl-client.xml, and SPNEGO your Kerberos ticket."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  hadoop jar spillway.jar status",
      "  hadoop jar spillway.jar status node17 --watch",
      "  hadoop jar spillway.jar status https://node17:8044 --json",
      "  hadoop jar spillway.jar status --cluster",
      "  hadoop jar spillway.jar status @nodes.txt",
      "  hadoop jar spillway.jar status --app application_1700000000000_0042"
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Every flash dir is in use or being drained.",
      "1:A flash dir is out of use.",
      "2:Wrong usage.",
      "3:A node could not be read, or no node knows the application."
    })
final class Status extends Subcommand {
  private static final int EXIT_NODE_UNREADABLE = 3;

  /** Refreshing faster than this would only load the NodeManager's web server. */
  private static final double SHORTEST_INTERVAL_SECONDS = 0.1;

  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  /** This outlasts a long garbage collection, and still reports a hung node promptly. */
  private static final double NODE_SECONDS = 10;

  @Parameters(
      paramLabel = "NODE",
      description =
          "A host, host:port or URL, or @FILE with one on each line. By default, this node.")
  private List<String> nodes = new ArrayList<>();

  @Option(names = "--cluster", description = "Every node that the ResourceManager knows.")
  private boolean cluster;

  @Option(
      names = "--app",
      paramLabel = "ID",
      description = "Where one application's bytes went, and why. By default, on every node.")
  private @Nullable String appId;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "For all nodes to answer (default: 10, and 10 more for each 1,000 nodes).")
  private @Nullable Double timeout;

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
    require(
        timeout == null || (timeout > 0 && timeout <= HOURS.toSeconds(1)),
        "--timeout must be over 0 and at most 3600.");
    require(
        appId == null || appId.matches("application_\\d+_\\d+"),
        "--app takes an id such as application_1700000000000_0042.");
    require(!cluster || nodes.isEmpty(), "Give nodes or --cluster, and not both.");
    boolean everyNode = cluster || (appId != null && nodes.isEmpty());
    double each = timeout == null ? NODE_SECONDS : timeout;
    NodeWeb web;
    Set<URI> addresses = new LinkedHashSet<>();
    try {
      Configuration conf = NodeConfiguration.read(site);
      web = new NodeWeb(conf, (int) Math.ceil(1000 * Math.min(each, NODE_SECONDS)));
      (everyNode ? ClusterNodes.list(conf, each) : nodes)
          .forEach(node -> addresses.add(web.addressOf(node)));
      if (!everyNode && nodes.isEmpty()) {
        addresses.add(web.addressOf(null));
      }
    } catch (IOException | RuntimeException e) {
      String what =
          everyNode
              ? "the cluster"
              : nodes.size() > 1 ? "the nodes" : Iterables.getFirst(nodes, "this node");
      err().println("Could not prepare to read " + what + ": " + Failures.describe(e));
      return EXIT_NODE_UNREADABLE;
    }
    while (true) {
      int code =
          appId != null
              ? showApplication(appId, web, addresses)
              : everyNode || nodes.size() > 1
                  ? showFleet(web, addresses)
                  : showNode(web.visit(addresses.iterator().next()));
      if (!watch || out().checkError()) {
        return code;
      }
      Thread.sleep((long) (1000 * seconds));
    }
  }

  private int showNode(NodeWeb.Visit node) throws InterruptedException {
    NodeStatus status;
    try {
      status = read(node);
    } catch (IOException | RuntimeException e) {
      err().println("Could not read " + node.address + ": " + NodeWeb.describe(e));
      return EXIT_NODE_UNREADABLE;
    }
    show(status, printer -> printer.print(status));
    return status.hasLostFlash() ? 1 : 0;
  }

  private int showFleet(NodeWeb web, Set<URI> addresses) throws InterruptedException {
    FleetStatus fleet = new FleetStatus();
    NodeSurvey survey =
        NodeSurvey.of(
            web,
            addresses,
            secondsFor(addresses),
            Status::read,
            (node, status) -> fleet.add(status));
    fleet.finish(survey);
    show(fleet, printer -> printer.print(fleet, survey));
    return !fleet.nodesWithLostFlash.isEmpty()
        ? 1
        : survey.problems().isEmpty() ? 0 : EXIT_NODE_UNREADABLE;
  }

  private int showApplication(String id, NodeWeb web, Set<URI> addresses)
      throws InterruptedException {
    ApplicationView app = new ApplicationView(id);
    NodeSurvey survey =
        NodeSurvey.of(
            web,
            addresses,
            secondsFor(addresses),
            app::ask,
            (node, found) -> found.ifPresent(there -> app.add(node, there)));
    app.finish(survey);
    show(app, printer -> printer.print(app, survey));
    return app.foundOn > 0 && survey.problems().isEmpty() ? 0 : EXIT_NODE_UNREADABLE;
  }

  private double secondsFor(Set<URI> addresses) {
    return timeout != null ? timeout : Math.floor(NODE_SECONDS * (1 + addresses.size() / 1000.0));
  }

  private void show(Object found, Consumer<StatusPrinter> print) {
    if (json) {
      out().println(toJson(found));
    } else {
      out().print(!watch ? "" : Ansi.AUTO.enabled() ? CLEAR_SCREEN : "\n");
      print.accept(new StatusPrinter(this));
    }
  }

  private static NodeStatus read(NodeWeb.Visit node) throws IOException, InterruptedException {
    return new NodeStatus(node.address.toString(), node.attributes());
  }
}
