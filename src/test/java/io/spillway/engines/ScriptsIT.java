package io.spillway.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Cluster;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.Processes;
import io.spillway.testing.Puppet;
import io.spillway.testing.RawApp;
import io.spillway.testing.SmallDrive;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** JVMs that a container's command starts through a tool or a script. */
@Timeout(180)
final class ScriptsIT {
  @Test
  void theyGetTheAgentAndSeeYarnsVariables(@TempDir Path home) throws Exception {
    String javaHome = System.getProperty("java.home");
    Path script = home.resolve("run.sh");
    Files.write(
        script,
        Arrays.asList(
            "#!/bin/sh", "java=$1; shift", "eval \"java=$java\"", "exec \"$java\" \"$@\""));
    try (SmallDrive drive = new SmallDrive(home, 32);
        Cluster cluster = new Cluster(home)) {
      ClusterNode node = cluster.start(cluster.nodeSettings(drive.root.resolve("yarn")));
      try (RawApp app = new RawApp(cluster)) {
        for (String start :
            Arrays.asList(
                "nice -n 5 taskset -c 0-1023 " + javaHome + "/bin/java",
                "export A=1 && cd . && exec sh " + script + " '\\$JAVA_HOME/bin/java'",
                "sh " + script + " java")) {
          Puppet task = new Puppet(app, home, Processes.jobClasspath());
          task.launch.setCommands(
              Arrays.asList(
                  task.launch.getCommands().get(0).replace(javaHome + "/bin/java", start)));
          task.launch.getEnvironment().put("PATH", javaHome + "/bin:/usr/bin:/bin");

          assertThat(task.start().write()).as(start).startsWith(drive.root);
          assertThat(task.order("variables"))
              .isEqualTo(javaHome + " " + javaHome + "/bin:/usr/bin:/bin null");
          assertThat(task.finish()).isZero();
        }
        assertThat(app.run("[ -z \\\"\\$(true 2>&1)\\\" ] && exit 3")).isEqualTo(3);
      }
      assertThat(node.figures())
          .containsEntry("AgentsAdded", 1L)
          .containsEntry("AgentsOffered", 3L);
    }
  }
}
