package io.spillway.nodemanager;

import io.spillway.testing.LocalService;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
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
}
