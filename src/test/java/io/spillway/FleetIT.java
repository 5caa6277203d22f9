package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Cli;
import io.spillway.testing.Cluster;
import io.spillway.testing.NodeProcess;
import io.spillway.testing.Processes;
import io.spillway.testing.Puppet;
import io.spillway.testing.RawApp;
import io.spillway.testing.Realm;
import io.spillway.testing.SmallDrive;
import io.spillway.testing.Tls;
import io.spillway.testing.Undo;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The fleet's commands on three real nodes, over HTTPS with SPNEGO. One lacks Spillway, and one is
 * stopped.
 */
@Timeout(400)
@Tag("slow")
final class FleetIT {
  private static final String ANN = "ann";

  @TempDir Path home;
  private Realm realm;
  private NodeProcess first;

  @Test
  void statusAndReportCoverEveryNodeOfTheResourceManagers() throws Exception {
    try (Undo undo = Undo.atExit()) {
      SmallDrive drive = undo.closing(new SmallDrive(home, 32));
      realm = undo.closing(new Realm(home, System.getProperty("user.name"), ANN));
      Cluster cluster = undo.closing(new Cluster(home, realm.conf));
      first = undo.closing(guarded(cluster.nodeSettings(drive.root.resolve("yarn")))).start();

      String app;
      NodeProcess bare = undo.closing(guarded(cluster.nodeSettings(null)));
      NodeProcess stopped = undo.closing(guarded(cluster.nodeSettings(null)));
      try (RawApp running = new RawApp(cluster, realm.login(ANN))) {
        app = running.id.toString();
        Puppet task = running.puppet();
        task.write(5);
        task.write(40);
        bare.plugin = null;
        bare.settings.set(YarnConfiguration.NM_AUX_SERVICES, "mapreduce_shuffle");
        bare.settings.unset(YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS);
        bare.start();
        stopped.start().stop();

        assertThat(cli(3, "status", "--cluster"))
            .contains(
                "Spillway on 1 node(s)",
                bare.webPort() + " lacks Spillway",
                stopped.webPort() + " did not answer")
            .containsPattern("Heaviest applications.*\n +" + app + " +ann +5")
            .containsPattern("Heaviest users.*\n +ann +5");
        assertThat(task.finish()).isZero();
      }
      Processes.await("the application to end", () -> first.log().contains(app + " of ann wrote"));
      assertThat(cli(3, "status", "--app", app))
          .contains(app + " of ann, on 1 node(s)", "outgrew flash 40 MB", "It has ended.");

      // A node that stops finishes its history's minute.
      first.stop();
      first.start();
      Path copies = home.resolve("copies");
      assertThat(cli(1, "report", "--collect", copies, "-o", home.resolve("page.html")))
          .contains(
              "1 node",
              "Recommended drive",
              bare.webPort() + " lacks Spillway",
              stopped.webPort() + " did not answer");

      String address = "localhost:" + first.webPort();
      assertThat(cli(0, "status", address)).containsPattern("/yarn +flash +ready");
      assertThat(Cli.run(3, process("status", address)))
          .contains("Could not read https://localhost:", "kinit");
      assertThat(
              Cli.run(1, process("report", "--collect", home.resolve("stolen"), "--node", address)))
          .contains("kinit", "No history was found");
    }
  }

  private NodeProcess guarded(Configuration settings) throws Exception {
    NodeProcess node = new NodeProcess(settings);
    Tls.addKeysTo(node, home.resolve("keys.jks"));
    node.options.add(realm.jvmOption());
    Cluster.set(
        settings,
        "yarn.http.policy=HTTPS_ONLY",
        // So that it tells the ResourceManager when it stops.
        YarnConfiguration.NM_RECOVERY_SUPERVISED + "=false",
        "hadoop.http.filter.initializers=org.apache.hadoop.security.AuthenticationFilterInitializer",
        "hadoop.http.authentication.type=kerberos",
        "hadoop.http.authentication.kerberos.principal=" + realm.principal("HTTP/localhost"),
        "hadoop.http.authentication.kerberos.keytab=" + realm.keytab);
    return node;
  }

  private String cli(int exitCode, Object... arguments) throws Exception {
    ProcessBuilder command = process(arguments);
    command.environment().put("KRB5PRINCIPAL", realm.principal(ANN));
    command.environment().put("KRB5KEYTAB", realm.keytab.toString());
    return Cli.run(exitCode, command);
  }

  private ProcessBuilder process(Object... arguments) {
    return Cli.process(first.confDir, Arrays.asList(realm.jvmOption()), arguments);
  }
}
