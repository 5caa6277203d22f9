package io.spillway.agent.engine.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.mockito.Mockito.mock;

import com.google.common.io.ByteStreams;
import io.spillway.agent.file.Mounting;
import io.spillway.agent.process.Pause;
import io.spillway.agent.process.ProcessTree;
import io.spillway.testing.Processes;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
final class SwitchedDirTest {
  @TempDir Path home;

  @Test
  void aWriterNeverNoticesASwitchAndLeavesNothingBehind() throws Exception {
    assumeTrue(ProcessTree.showsChildren());
    Processes.assumeInstalled("python3");
    SwitchedDir dir = new SwitchedDir(home.resolve("python").toFile());
    Mounting drive = mock(Mounting.class);
    dir.begin(home.resolve("dirs/0").toFile());
    dir.finish(drive);
    Process writer =
        new ProcessBuilder(
                "python3", "src/test/python/writer.py", dir.link.getPath(), home + "/stop")
            .redirectErrorStream(true)
            .start();
    try {
      Processes.await("the writer", () -> dir.link.list().length > 0);
      for (int switches = 1; switches <= 40 && writer.isAlive(); ) {
        Thread.sleep(1);
        dir.begin(home.resolve("dirs/" + switches).toFile());
        try (Pause pause = Pause.ofDescendants()) {
          if (pause != null && !dir.isBeingWalked()) {
            dir.finish(drive);
            switches++;
          }
        }
        dir.sweep();
      }
    } finally {
      Files.createFile(home.resolve("stop"));
    }

    assertThat(new String(ByteStreams.toByteArray(writer.getInputStream()), UTF_8))
        .matches("\\d+\n");
    dir.sweep();
    assertThat(home.resolve("dirs").toFile().list()).containsExactly("40");
  }
}
