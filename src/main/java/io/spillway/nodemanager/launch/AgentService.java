package io.spillway.nodemanager.launch;

import io.spillway.endpoint.Endpoint;
import io.spillway.endpoint.Identity;
import io.spillway.metrics.Metrics;
import io.spillway.nodemanager.support.Background;
import io.spillway.placement.Ledger;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Settings;
import io.spillway.window.ReadAhead;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Publishes the agent's files and opens the endpoint, with the identity of the last run if any. */
public final class AgentService implements Closeable {
  private static final long REPUBLISH_MILLIS = 30_000;

  final AgentFiles files;
  final Identity identity;
  private final Endpoint endpoint;

  /** Takes the dir that survives a restart, or null if containers do not. */
  public AgentService(
      Settings settings,
      Ledger ledger,
      ReadAhead readAhead,
      Metrics metrics,
      Background background,
      @Nullable Path recoveryDir)
      throws IOException {
    files = AgentFiles.ofThisPlugin();
    for (LocalDir dir : settings.localDirs) {
      if (!dir.flash) {
        background.every(
            REPUBLISH_MILLIS, "publish its agent in " + dir.path, () -> files.publishIn(dir.path));
      }
    }
    Path file = recoveryDir == null ? null : recoveryDir.resolve("identity");
    identity = recoverIdentity(file, settings.paths(), metrics);
    endpoint = new Endpoint(identity, ledger, readAhead, metrics);
    if (file != null) {
      background.once("store its identity", () -> identity.store(file, port()));
    }
  }

  int port() {
    return endpoint.port();
  }

  @Override
  public void close() throws IOException {
    endpoint.close();
  }

  private static Identity recoverIdentity(@Nullable Path file, List<String> dirs, Metrics metrics) {
    try {
      if (file != null && Files.exists(file)) {
        return Identity.load(file, dirs);
      }
    } catch (IOException e) {
      metrics.failed("read its identity, so running containers will use hard disks", e);
    }
    return Identity.fresh(dirs);
  }
}
