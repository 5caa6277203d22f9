package io.spillway.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.spillway.testing.LocalService;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.LocalDirAllocator;

/** Lends the package's classes to tests and benchmarks elsewhere. */
public final class NodeParts {
  private NodeParts() {}

  /** Returns the path of the agent's jar, made from the shaded jar. */
  public static String publishAgent(String localDir) throws Exception {
    Files.createDirectories(Paths.get(localDir, "filecache"));
    AgentJar jar = AgentJar.ofThisPlugin();
    jar.publishIn(localDir);
    return jar.anyCopyOn(Arrays.asList(localDir)).get();
  }

  public static LocalDirAllocator allocator(LocalDirAllocator stock, LocalService service) {
    return new NodeAllocator(stock, service.dirs, service.ledger, service.metrics);
  }

  public static void addAgentTo(String command) {
    LaunchCommand parsed = new LaunchCommand(Splitter.on('\0').splitToList(command));
    parsed.namesLaterAttempt();
    parsed
        .withAgent("/" + AgentJar.NAME)
        .ifPresent(parts -> assertThat(new LaunchCommand(parts).hasAgent()).isTrue());
  }

  public static long countOrphans(Path appDir) {
    AtomicLong found = new AtomicLong();
    new Orphans(Arrays.asList(appDir), container -> false, orphan -> found.incrementAndGet())
        .findIn(appDir);
    return found.get();
  }
}
