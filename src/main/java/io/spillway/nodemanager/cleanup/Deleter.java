package io.spillway.nodemanager.cleanup;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.cache.CacheBuilder;
import io.spillway.metrics.Event;
import io.spillway.metrics.Metrics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.server.nodemanager.ContainerExecutor;
import org.apache.hadoop.yarn.server.nodemanager.executor.DeletionAsUserContext;

/** Deletes as a file's owner, so that it can do nothing that the owner could not. */
final class Deleter {
  /** Under LinuxContainerExecutor each try starts a process, so what fails is left for a while. */
  private static final long RETRY_MINUTES = 10;

  private static final int MAX_REMEMBERED = 10_000;

  private final Supplier<ContainerExecutor> executor;
  private final Metrics metrics;
  private final Set<Path> failedLately =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder()
              .expireAfterWrite(Duration.ofMinutes(RETRY_MINUTES))
              .maximumSize(MAX_REMEMBERED)
              .<Path, Boolean>build()
              .asMap());

  Deleter(Supplier<ContainerExecutor> executor, Metrics metrics) {
    this.executor = executor;
    this.metrics = metrics;
  }

  void delete(String user, Path path) {
    delete(user, path, false);
  }

  /** For a dir that is its user's to empty, and that lies in a dir of the NodeManager's. */
  void deleteUserCache(String user, Path path) {
    delete(user, path, true);
  }

  private void delete(String user, Path path, boolean inOurDir) {
    if (failedLately.contains(path)) {
      return;
    }
    try {
      // Never as a list of base dirs: container-executor follows those, and removes them as the
      // NodeManager.
      executor
          .get()
          .deleteAsUser(
              new DeletionAsUserContext.Builder()
                  .setUser(user)
                  .setSubDir(new org.apache.hadoop.fs.Path(path.toString()))
                  .build());
      if (inOurDir) {
        Files.deleteIfExists(path);
      }
      // The executors only log their failures.
      if (!Files.notExists(path, NOFOLLOW_LINKS)) {
        throw new IOException(path + " is still there");
      }
      metrics.count(Event.SWEPT_FILES, 1);
    } catch (IOException e) {
      failedLately.add(path);
      metrics.failed("delete files that nothing needs any more", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
