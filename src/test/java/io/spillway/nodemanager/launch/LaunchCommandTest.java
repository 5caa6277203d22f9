package io.spillway.nodemanager.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.spillway.nodemanager.engine.EngineCommands;
import io.spillway.testing.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class LaunchCommandTest {
  @TempDir Path home;
  private Path jar;
  private String launcher;

  @BeforeEach
  void installAJavaThatPrintsItsArguments() throws IOException {
    Path java = Files.createDirectories(home.resolve("bin")).resolve("java");
    Files.write(
        java, "#!/bin/sh\ncase $1 in *=trial) exit 86; esac; echo \"$@\"\n".getBytes(UTF_8));
    assertThat(java.toFile().setExecutable(true)).isTrue();
    jar = Files.createDirectory(home.resolve("filecache")).resolve(AgentFiles.JAR);
    new AgentFiles(new byte[1]).publishIn(home.toString());
    launcher = jar.resolveSibling(AgentFiles.LAUNCHER).toString();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "$JAVA_HOME/bin/java -Xmx1g Main",
        "${JAVA_HOME}/bin/java|-Xmx1g|Main",
        "|LD_LIBRARY_PATH=\\\"/a b:$LD_LIBRARY_PATH\\\"|$JAVA_HOME/bin/java|-Xmx1g|Main",
        "  exec env A=1 B='x y' java -Xmx1g Main",
        "/usr/bin/nice -n 3 timeout 60 taskset -c 0-1023 java -Xmx1g Main"
      })
  void addsTheAgentBeforeTheJobsOwnOptions(String parts) throws Exception {
    List<String> changed = command(parts).withAgent(launcher).get();

    assertThat(launch(changed)).isEqualTo("-javaagent:" + jar + " -Xmx1g Main");
    assertThat(new LaunchCommand(changed).hasAgent()).isTrue();
  }

  @Test
  void runsWithoutAnAgentThatHasGone() throws Exception {
    List<String> changed = command("java Main").withAgent(launcher).get();

    Files.delete(jar);
    assertThat(launch(changed)).isEqualTo("Main");
    Files.delete(Paths.get(launcher));
    assertThat(launch(changed)).isEqualTo("Main");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "python job.py --jvm /usr/bin/java x",
        "echo $JAVA_HOME/bin/java ",
        "javac A.java",
        "ls;/bin/java x",
        "(/bin/java x)",
        "J=/usr/bin/java run.sh",
        "numactl --interleave all cat /usr/bin/java",
        ""
      })
  void leavesOtherCommandsAlone(String text) {
    assertThat(command(text).withAgent(launcher)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"A=1 ", "a/", "A=\"", "attempt_1_", "nice -1 ", "A='x'\\\""})
  void copesWithAnEnormousCommand(String piece) {
    LaunchCommand command = command(Strings.repeat(piece, 500_000));

    assertThat(command.withAgent(launcher)).isEmpty();
    assertThat(EngineCommands.isRetry(command.text)).isFalse();
  }

  @Test
  void knowsALaterAttempt() {
    assertThat(EngineCommands.isRetry("java YarnChild attempt_17_0001_m_000010_0 2")).isFalse();
    assertThat(EngineCommands.isRetry("java YarnChild attempt_17_0001_r_000000_1 2")).isTrue();
  }

  private static LaunchCommand command(String parts) {
    return new LaunchCommand(Splitter.on('|').splitToList(parts));
  }

  /** As YARN's launch script runs a command. */
  private String launch(List<String> parts) throws Exception {
    String setUp = "set -o pipefail -e; export JAVA_HOME=" + home + " PATH=" + home + "/bin:$PATH";
    return Processes.run(
        "bash", "-c", setUp + "; exec /bin/bash -c \"" + String.join(" ", parts) + "\"");
  }
}
