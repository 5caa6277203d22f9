package io.spillway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import io.spillway.agent.client.Summary;
import io.spillway.settings.Setting;
import io.spillway.testing.Cli;
import io.spillway.testing.Cluster;
import io.spillway.testing.NodeProcess;
import io.spillway.testing.Processes;
import io.spillway.testing.Puppet;
import io.spillway.testing.RawApp;
import io.spillway.testing.SmallDrive;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** An operator's day with a NodeManager daemon: the command line, its log, and live changes. */
@Timeout(240)
final class OperatorIT {
  @TempDir Path home;
  private NodeProcess node;

  @Test
  void checkWatchRetuneDrainReplaceAndReport() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 64);
        Cluster cluster = new Cluster(home);
        NodeProcess daemon = new NodeProcess(cluster.nodeSettings(drive.root.resolve("yarn")))) {
      node = daemon;
      node.settings.setInt(YarnConfiguration.NM_LOG_RETAIN_SECONDS, 3600);
      node.writeSettings();
      assertThat(cli(0, "check")).contains("No problem found.");
      assertThat(cli(3, "status")).contains("Could not read http://localhost:", "refused");
      node.start();
      String app;
      try (RawApp running = new RawApp(cluster)) {
        app = running.id.toString();
        Puppet task = running.puppet();
        assertThat(task.write(10).toRealPath()).startsWith(drive.root);

        change(Setting.CEILING, "5m", "FlashCeilingBytes", 5 << 20);
        assertThat(task.write()).startsWith(node.home);
        change(Setting.CEILING, "120%", "SettingsRefused", 1);
        assertThat(node.figures()).containsEntry("FlashCeilingBytes", 5L << 20);
        change(Setting.CEILING, "", "SettingsApplied", 2);
        task.awaitWritesUnder(drive.root);
        assertStatusShows(app);

        change(Setting.WRITE_BUDGET, "0.0001", "SettingsApplied", 3);
        task.awaitWritesUnder(node.home);
        change(Setting.WRITE_BUDGET, "0", "SettingsApplied", 4);
        task.awaitWritesUnder(drive.root);

        change(Setting.USER_CAPS, "*=0", "SettingsApplied", 5);
        assertThat(task.write()).startsWith(node.home);
        change(Setting.USER_CAPS, "", "SettingsApplied", 6);

        Files.setPosixFilePermissions(node.confDir, PosixFilePermissions.fromString("rwxrwxrwx"));
        change(Setting.DRAIN_DIRS, node.localDirs.get(0), "SettingsRefused", 2);
        Files.setPosixFilePermissions(node.confDir, PosixFilePermissions.fromString("rwxr-xr-x"));
        change(Setting.DRAIN_DIRS, node.localDirs.get(0), "FlashVolumesDraining", 1);
        assertThat(task.write()).startsWith(node.home);
        assertThat(cli(0, "status", "localhost:" + node.webPort()))
            .contains("draining: 1 application(s) left");
        assertThat(task.finish()).isZero();
        assertThat(node.home.resolve("logs/" + app + "/" + task.id() + "/" + Summary.FILE))
            .content()
            .matches(
                "Spillway: "
                    + task.id()
                    + " wrote [0-9.]+ MB on flash and spilled .*over cap 1 MB.*\n");
      }
      Processes.await(
          "the drive to drain", () -> node.log().contains("is drained, and can be unmounted"));
      assertThat(node.log())
          .containsPattern(
              app
                  + " of \\w+ wrote [0-9.]+ MB on flash and spilled [0-9.]+ MB to hard disks: .*flash full");

      assertThat(cli(0, "status", "--app", app))
          .contains("on 1 node(s), wrote", "over cap 1 MB", "It has ended.");

      drive.replace();
      change(Setting.DRAIN_DIRS, "", "FlashVolumesUsable", 1);
      try (RawApp next = new RawApp(cluster)) {
        assertThat(next.puppet().write()).startsWith(drive.root);
      }
      node.awaitEmptyDisks();
      node.assertNoInternalErrors();
      node.stop();
      assertThat(cli(0, "report", "-o", home.resolve("page.html")))
          .contains("1 node", "Recommended drive");
    }
  }

  @Test
  @Tag("slow")
  void aNodeWithOnlyFlashRunsJobsAndCountsTheirBytesAndItsWear() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 64);
        Cluster cluster = new Cluster(home);
        NodeProcess daemon = new NodeProcess(cluster.nodeSettings(drive.root.resolve("yarn")))) {
      node = daemon;
      node.settings.set(YarnConfiguration.NM_LOCAL_DIRS, drive.root + "/yarn");
      node.settings.set(Setting.WRITE_BUDGET.key, "1");
      node.start();
      try (RawApp app = new RawApp(cluster)) {
        Puppet task = app.puppet();
        assertThat(task.write(10)).startsWith(drive.root);
        assertThat(task.finish()).isZero();
        Processes.run("sync", "-f", drive.root);
        Processes.await(
            "the wear to show", () -> node.figures().get("VolumeWriteBudgetPercent.1") > 10);
        assertThat(cli(0, "status"))
            .contains("100% of 10 MB", "drive writes since boot", app.id.toString());
      }
      assertThat(cli(0, "check")).contains("Every local dir is flash");
      node.assertNoInternalErrors();
      node.stop();
      assertThat(cli(0, "report", "-o", home.resolve("page.html")))
          .contains("1 node", "Recommended drive");
    }
  }

  private void assertStatusShows(String app) throws Exception {
    node.jmx();
    Process watch =
        Cli.process(
                node.confDir, ImmutableList.of(), "status", "--watch", "--json", "--interval", 0.1)
            .start();
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(watch.getInputStream(), UTF_8))) {
      for (int refresh = 0; refresh < 2; refresh++) {
        JsonNode status = new ObjectMapper().readTree(lines.readLine());
        assertThat(status.at("/spillsByReason/FlashFull").asInt()).isPositive();
        assertThat(status.get("flashShare").asDouble()).isStrictlyBetween(0.0, 1.0);
        assertThat(status.at("/mostFlashHeld/0/id").asText()).isEqualTo(app);
        assertThat(status.at("/mostFlashHeld/0/flashHeldBytes").asLong()).isGreaterThan(10_000_000);
        assertThat(status.at("/mostSpilled/0/id").asText()).isEqualTo(app);
      }
    } finally {
      watch.destroy();
    }
  }

  private void change(Setting setting, Object value, String attribute, int figure)
      throws Exception {
    node.settings.set(setting.key, value.toString());
    node.writeSettings();
    node.awaitAttribute(attribute, figure);
  }

  private String cli(int exitCode, Object... arguments) throws Exception {
    return Cli.run(exitCode, Cli.process(node.confDir, ImmutableList.of(), arguments));
  }
}
