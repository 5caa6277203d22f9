package io.spillway.nodemanager.launch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.spillway.nodemanager.engine.EngineCommands;
import io.spillway.testing.LocalService;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import org.apache.hadoop.fs.LocalDirAllocator;

/** Lends the package's classes to tests and benchmarks elsewhere. */
public final class LaunchParts {
  private LaunchParts() {}

  /** Publishes the agent that is in the shaded jar, and returns the path of its launcher. */
  public static String publishAgent(String localDir) throws Exception {
    Files.createDirectories(Paths.get(localDir, "filecache"));
    AgentFiles files = AgentFiles.ofThisPlugin();
    files.publishIn(localDir);
    return files.anyLauncherOn(Arrays.asList(localDir)).get();
  }

  public static LocalDirAllocator allocator(LocalDirAllocator stock, LocalService service) {
    return new NodeAllocator(stock, service.dirs, service.ledger, service.metrics);
  }

  public static void addAgentTo(String command) {
    LaunchCommand parsed = new LaunchCommand(Splitter.on('\0').splitToList(command));
    EngineCommands.isRetry(parsed.text);
    parsed
        .withAgent("/" + AgentFiles.LAUNCHER)
        .ifPresent(parts -> assertThat(new LaunchCommand(parts).hasAgent()).isTrue());
  }
}
