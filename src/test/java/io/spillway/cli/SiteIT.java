package io.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.spillway.testing.Cli;
import io.spillway.testing.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
    String address = "localhost:" + Ports.free();
    site(installed, finalProperty("webapp.address", "localhost:" + Ports.free()));

    assertThat(run(3, "status", "--site", site(home, property("webapp.address", address))))
        .contains("Could not read http://" + address);
  }

  @Test
  void whatOnlyTheInstalledFileHasIsMissing() throws Exception {
    site(installed, SERVICE + LISTENER);

    assertThat(run(1, "check", "--site", site(home, SERVICE)))
        .contains("SpillwayListener is missing");
  }

  @ParameterizedTest
  @CsvSource({"check, 1", "report, 1", "status, 3"})
  void brokenXmlIsLocatedWithoutAStackTrace(String command, int exitCode) throws Exception {
    site(installed, "\n<property>");
    Path site = site(home, "\n\n<property>");

    assertThat(run(exitCode, command))
        .contains("cannot be read", "[2,", installed + "/yarn-site.xml");
    assertThat(run(exitCode, command, "--site", site))
        .contains("cannot be read", "[3,", site.toString());
  }

  @ParameterizedTest
  @CsvSource({"check, 1", "report, 1", "status, 3"})
  void aFileThatIncludesItselfIsNamedAsTheCause(String command, int exitCode) throws Exception {
    site(
        installed, "<xi:include xmlns:xi='http://www.w3.org/2001/XInclude' href='yarn-site.xml'/>");

    assertThat(run(exitCode, command)).contains("a file includes itself");
  }

  @Test
  void aBrokenInstalledFileDoesNotMatterWhenItIsReplaced() throws Exception {
    site(installed, "<property>");
    String address = "localhost:" + Ports.free();
    Path site =
        site(
            home,
            SERVICE
                + LISTENER
                + property("local-dirs", home + "/new")
                + property("webapp.address", address));

    assertThat(run(0, "check", "--site", site)).contains("No problem found.");
    assertThat(run(3, "status", "--site", site)).contains("Could not read http://" + address);
  }

  /** Runs with Hadoop's log on, as an operator has it, and fails on any stack trace. */
  private String run(int exitCode, Object... arguments) throws Exception {
    List<String> logging = ImmutableList.of("-Dlog4j.configuration=console-log4j.properties");
    String printed =
        Cli.run(exitCode, Cli.process(installed, logging, arguments).redirectErrorStream(true));
    assertThat(printed).doesNotContain("\tat ");
    return printed;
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
