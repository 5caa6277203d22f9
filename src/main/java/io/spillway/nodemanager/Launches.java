package io.spillway.nodemanager;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.spillway.endpoint.Identity;
import io.spillway.metrics.Event;
import io.spillway.metrics.Metrics;
import io.spillway.placement.Ledger;
import io.spillway.placement.Role;
import io.spillway.protocol.Ticket;
import io.spillway.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.jspecify.annotations.Nullable;

/** Follows containers through their states. It runs on YARN's dispatcher, so it does no I/O. */
final class Launches {
  static final String OPT_OUT = "SPILLWAY_DISABLED";

  /** Docker then runs the command without a shell, or without the local dirs. */
  private static final ImmutableList<String> WITHOUT_SCRIPT =
      ImmutableList.of(
          "YARN_CONTAINER_RUNTIME_DOCKER_RUN_OVERRIDE_DISABLE",
          "YARN_CONTAINER_RUNTIME_DOCKER_SERVICE_MODE");

  private final Settings settings;
  private final Context context;
  private final Ledger ledger;
  private final Metrics metrics;
  private final boolean sandboxed;
  private volatile @Nullable Agents agents;

  /** What a container needs before it can have an agent. */
  static final class Agents {
    final AgentJar jar;
    final Identity identity;
    final int port;

    Agents(AgentJar jar, Identity identity, int port) {
      this.jar = jar;
      this.identity = identity;
      this.port = port;
    }
  }

  Launches(Settings settings, Context context, Ledger ledger, Metrics metrics) {
    this.settings = settings;
    this.context = context;
    this.ledger = ledger;
    this.metrics = metrics;
    String sandbox =
        context.getConf().getTrimmed("yarn.nodemanager.runtime.linux.sandbox-mode", "");
    sandboxed = !sandbox.isEmpty() && !sandbox.equalsIgnoreCase("disabled");
  }

  void startAdding(Agents ready) {
    agents = ready;
  }

  void entered(Container container, ContainerState state) throws IOException {
    String containerId = container.getContainerId().toString();
    switch (state) {
      case SCHEDULED:
        if (!start(container)) {
          metrics.count(Event.CONTAINERS_WITHOUT_AGENT, 1);
        }
        return;
      case RELAUNCHING:
        ledger.containerFailed(appIdOf(container));
        return;
      case EXITED_WITH_FAILURE:
        ledger.containerFailed(appIdOf(container));
        ledger.containerEnded(containerId);
        return;
      case DONE:
        ledger.containerEnded(containerId);
        return;
      default:
    }
  }

  /**
   * Returns whether the container has an agent. One that is not served is unknown to the ledger.
   */
  private boolean start(Container container) throws IOException {
    ContainerLaunchContext launch = container.getLaunchContext();
    Map<String, String> environment = launch.getEnvironment();
    if (isSet(environment, OPT_OUT) || !settings.serves(container.getUser())) {
      return false;
    }
    LaunchCommand command = new LaunchCommand(launch.getCommands());
    String containerId = container.getContainerId().toString();
    ledger.containerStarted(appIdOf(container), containerId, roleOf(container, command));

    Agents ready = agents;
    if (ready == null
        || sandboxed
        || WITHOUT_SCRIPT.stream().anyMatch(name -> isSet(environment, name))) {
      return false;
    }
    // A rolled-back container comes by again with the command that we gave it.
    if (!command.hasAgent()) {
      Optional<List<String>> changed =
          ready
              .jar
              .anyCopyOn(context.getLocalDirsHandler().getLocalDirs())
              .flatMap(command::withAgent);
      if (!changed.isPresent()) {
        return false;
      }
      launch.setCommands(changed.get());
      metrics.count(Event.AGENTS_ADDED, 1);
    }
    List<String> appDirs =
        Lists.transform(
            settings.localDirs, dir -> dir.appDir(container.getUser(), appIdOf(container)));
    byte[] secret = ready.identity.secretOf(containerId);
    Ticket ticket = new Ticket(ready.port, containerId, secret, appDirs, settings.flashVolumes());
    container.getCredentials().addSecretKey(new Text(Ticket.ALIAS), ticket.toBytes());
    return true;
  }

  private static Role roleOf(Container container, LaunchCommand command) {
    if (container.getContainerTokenIdentifier().getContainerType()
        == ContainerType.APPLICATION_MASTER) {
      return Role.APPLICATION_MASTER;
    }
    int attempt = container.getContainerId().getApplicationAttemptId().getAttemptId();
    return attempt > 1 || command.namesLaterAttempt() ? Role.RETRIED_TASK : Role.TASK;
  }

  private static boolean isSet(Map<String, String> environment, String name) {
    String value = Strings.nullToEmpty(environment.get(name)).trim().toLowerCase(Locale.ROOT);
    return ImmutableSet.of("true", "1", "yes", "on").contains(value);
  }

  private static String appIdOf(Container container) {
    return container.getContainerId().getApplicationAttemptId().getApplicationId().toString();
  }
}
