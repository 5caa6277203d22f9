package io.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.spillway.testing.Cli;
import io.spillway.testing.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the shipped jar on an installed yarn-site.xml, and on another that --site names. */
@Timeout(120)
final class SiteIT {
  private static final String SERVICE =
      property("aux-services", "mapreduce_shuffle,spillway")
          + property("aux-services.spillway.class", "io.spillway.SpillwayService");
  private static final String LISTENER =
      property("container-state-transition-listener.classes", "io.spillway.SpillwayListener");

  @TempDir Path installed;
  @TempDir Path home;

  @Test
  void aFinalValueInTheInstalledFileDoesNotOutlastIt() throws Exception {
    site(installed, finalProperty("local-dirs", home + "/old"));
    Path site =
        site(
            home,
            SERVICE
                + LISTENER
                + property("local-dirs", home + "/flash," + home + "/new")
                + property("spillway.flash-dirs", home + "/flash")
                + property("spillway.require-mount", "false"));

    assertThat(run(0, "check", "--site", site)).contains("No problem found.");
    assertThat(run(1, "report", "--site", site)).contains("no history in " + home + "/new/");
  }

  @Test
  void statusTakesItsPortFromTheNewFile() throws Exception {
    String address = "localhost:" + Processes.freePort();
    site(installed, finalProperty("webapp.address", "localhost:" + Processes.freePort()));

    assertThat(run(3, "status", "--site", site(home, property("webapp.address", address))))
        .contains("Could not read http://" + address);
  }

  @Test
  void whatOnlyTheInstalledFileHasIsMissing() throws Exception {
    site(installed, SERVICE + LISTENER);

    assertThat(run(1, "check", "--site", site(home, SERVICE)))
        .contains("SpillwayListener is missing");
  }

  private String run(int exitCode, Object... arguments) throws Exception {
    return Cli.run(exitCode, Cli.process(installed, ImmutableList.of(), arguments));
  }

  private static Path site(Path dir, String properties) throws IOException {
    return Files.write(
        dir.resolve("yarn-site.xml"),
        ("<configuration>" + properties + "</configuration>").getBytes(UTF_8));
  }

  private static String property(String name, String value) {
    return "<property><name>yarn.nodemanager."
        + name
        + "</name><value>"
        + value
        + "</value></property>";
  }

  private static String finalProperty(String name, String value) {
    return property(name, value).replace("</value>", "</value><final>true</final>");
  }
}
