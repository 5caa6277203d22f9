package io.spillway.nodemanager.cleanup;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** Lends the package's classes to benchmarks elsewhere. */
public final class CleanupParts {
  private CleanupParts() {}

  public static long countOrphans(Path appDir) {
    AtomicLong found = new AtomicLong();
    new Orphans(Arrays.asList(appDir), container -> false, orphan -> found.incrementAndGet())
        .findIn(appDir);
    return found.get();
  }
}
