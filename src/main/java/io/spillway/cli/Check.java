package io.spillway.cli;

import com.google.common.xml.XmlEscapers;
import io.spillway.text.Format;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Command;

/** Tries the settings as the NodeManager would, before it is restarted. */
@Command(
    name = "check",
    description = {
      "Checks this node's settings and disks, and prints the lines to add.",
      "Run it as the NodeManager's user."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  hadoop jar spillway.jar check",
      "  hadoop jar spillway.jar check --site new/yarn-site.xml --json"
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {"0:No problem was found.", "1:A problem was found.", "2:Wrong usage."})
final class Check extends Subcommand {
  @Override
  public Integer call() {
    Inspection found = new Inspection();
    try {
      found.inspect(NodeConfiguration.readForNodeManager(site));
    } catch (IOException | RuntimeException e) {
      found.problems.add(Failures.describe(e));
    }
    if (json) {
      out().println(toJson(found));
    } else {
      print(found);
    }
    return found.problems.isEmpty() ? 0 : 1;
  }

  private void print(Inspection found) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(Arrays.asList("Local dir", "Looks like", "Set as", "Size", "Used"));
    for (Inspection.Disk disk : found.localDirs) {
      boolean sized = disk.capacityBytes > 0;
      rows.add(
          Arrays.asList(
              disk.dir,
              disk.looksLike,
              disk.setAs,
              sized ? Format.bytes((double) disk.capacityBytes) : "",
              sized ? Format.percent(disk.usedShare) : ""));
    }
    if (rows.size() > 1) {
      table(rows);
      out().println();
    }
    found.problems.forEach(problem -> out().println("Problem: " + Format.plain(problem)));
    found.notes.forEach(note -> out().println("Note: " + Format.plain(note)));
    if (!found.linesToSet.isEmpty()) {
      out().printf("%nSet these in yarn-site.xml, in place of any of the same name:%n%n");
      found.linesToSet.forEach((name, value) ->
          out()
              .printf(
                  "  <property>%n    <name>%s</name>%n    <value>%s</value>%n  </property>%n",
                  name, XmlEscapers.xmlContentEscaper().escape(value)));
      out().println();
    }
    out()
        .println(
            found.problems.isEmpty()
                ? "No problem found."
                : found.problems.size() + " problem(s) found.");
  }
}
