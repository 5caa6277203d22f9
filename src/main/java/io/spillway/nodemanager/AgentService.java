package io.spillway.nodemanager;

import io.spillway.endpoint.Endpoint;
import io.spillway.endpoint.Identity;
import io.spillway.metrics.Metrics;
import io.spillway.placement.Ledger;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Publishes the agent's jar and opens the endpoint, with the identity of the last run if any. */
final class AgentService implements Closeable {
  final AgentJar jar;
  final Identity identity;
  private final Endpoint endpoint;

  /** Takes the dir that survives a restart, or null if containers do not. */
  AgentService(
      Settings settings, Ledger ledger, Metrics metrics, Chores chores, @Nullable Path recoveryDir)
      throws IOException, URISyntaxException {
    jar = AgentJar.ofThisPlugin();
    for (LocalDir dir : settings.localDirs) {
      if (!dir.flash) {
        chores.nowAndEvery(
            30_000, "publish its agent in " + dir.path, () -> jar.publishIn(dir.path));
      }
    }
    Path file = recoveryDir == null ? null : recoveryDir.resolve("identity");
    identity = recoverIdentity(file, settings.paths(), metrics);
    endpoint = new Endpoint(identity, ledger, metrics);
    if (file != null) {
      chores.once("store its identity", () -> identity.store(file, port()));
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
