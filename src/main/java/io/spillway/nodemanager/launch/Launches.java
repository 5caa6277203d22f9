package io.spillway.nodemanager.launch;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import io.spillway.endpoint.Identity;
import io.spillway.metrics.Event;
import io.spillway.metrics.Metrics;
import io.spillway.nodemanager.engine.EngineCommands;
import io.spillway.placement.Ledger;
import io.spillway.placement.Role;
import io.spillway.placement.VolumeStatus;
import io.spillway.protocol.Ticket;
import io.spillway.settings.Settings;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerRetryContext;
import org.apache.hadoop.yarn.api.records.ContainerRetryPolicy;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.jspecify.annotations.Nullable;

/** Follows containers through their states. It runs on YARN's dispatcher, so it does no I/O. */
public final class Launches {
  static final String OPT_OUT = "SPILLWAY_DISABLED";

  /** Names a file that bash reads before it runs a command. */
  private static final String BASH_ENV = "BASH_ENV";

  private final Settings settings;
  private final Runtimes runtimes;
  private final HiddenFlash hiddenFlash;
  private final Ledger ledger;
  private final Metrics metrics;

  private volatile @Nullable Agents agents;

  /** What a container needs before it can have an agent. */
  static final class Agents {
    final AgentFiles files;
    final Identity identity;
    final int port;

    Agents(AgentFiles files, Identity identity, int port) {
      this.files = files;
      this.identity = identity;
      this.port = port;
    }
  }

  public Launches(
      Settings settings,
      Runtimes runtimes,
      HiddenFlash hiddenFlash,
      Ledger ledger,
      Metrics metrics) {
    this.settings = settings;
    this.runtimes = runtimes;
    this.hiddenFlash = hiddenFlash;
    this.ledger = ledger;
    this.metrics = metrics;
  }

  public void startAdding(AgentService service) {
    startAdding(new Agents(service.files, service.identity, service.port()));
  }

  void startAdding(Agents ready) {
    agents = ready;
  }

  public void entered(Container container, ContainerState state)
      throws IOException, IllegalAccessException {
    String containerId = container.getContainerId().toString();
    switch (state) {
      case SCHEDULED:
        hiddenFlash.hideFrom(container.getLaunchContext());
        if (!start(container)) {
          metrics.count(Event.CONTAINERS_WITHOUT_AGENT, 1);
        }
        return;
      case RELAUNCHING:
        ledger.containerFailed(appIdOf(container), container.getUser());
        return;
      case EXITED_WITH_FAILURE:
        ledger.containerFailed(appIdOf(container), container.getUser());
        ledger.containerEnded(containerId);
        return;
      case DONE:
        ledger.containerEnded(containerId);
        return;
      default:
    }
  }

  /** Takes on a container that was there before Spillway started. */
  public void adopt(Container container) throws IllegalAccessException {
    if (container.getContainerState() == ContainerState.SCHEDULED) {
      hiddenFlash.hideFrom(container.getLaunchContext());
    }
    enrol(container, new LaunchCommand(container.getLaunchContext().getCommands()));
    if (container.getContainerState() == ContainerState.DONE) {
      ledger.containerEnded(container.getContainerId().toString());
    }
  }

  /** Returns whether the container is served. One that is not is unknown to the ledger. */
  private boolean enrol(Container container, LaunchCommand command) {
    String user = container.getUser();
    if (Runtimes.isSet(container.getLaunchContext().getEnvironment(), OPT_OUT)
        || !settings.serves(user)) {
      return false;
    }
    String containerId = container.getContainerId().toString();
    ledger.containerStarted(appIdOf(container), user, containerId, roleOf(container, command));
    return true;
  }

  /** Returns whether the container has an agent. */
  private boolean start(Container container) throws IOException {
    ContainerLaunchContext launch = container.getLaunchContext();
    LaunchCommand command = new LaunchCommand(launch.getCommands());
    Agents ready = agents;
    if (!enrol(container, command)
        || ready == null
        || !runtimes.canRunAgent(launch.getEnvironment())) {
      return false;
    }
    // A rolled-back container comes by again with the command that we gave it.
    if (!command.hasAgent()) {
      Optional<String> launcher = ready.files.anyLauncherOn(usableDirs());
      if (!launcher.isPresent() || !addAgent(launch, command, launcher.get())) {
        return false;
      }
    }
    List<String> appDirs =
        Lists.transform(
            settings.localDirs, dir -> dir.appDir(container.getUser(), appIdOf(container)));
    String containerId = container.getContainerId().toString();
    byte[] secret = ready.identity.secretOf(containerId);
    Ticket ticket = new Ticket(ready.port, containerId, secret, appDirs, settings.flashVolumes());
    container.getCredentials().addSecretKey(new Text(Ticket.ALIAS), ticket.toBytes());
    return true;
  }

  /** Any other command than java may be a script that starts one, so that is prepared for. */
  private boolean addAgent(ContainerLaunchContext launch, LaunchCommand command, String launcher) {
    Optional<List<String>> changed = command.withAgent(launcher);
    if (changed.isPresent()) {
      launch.setCommands(changed.get());
      metrics.count(Event.AGENTS_ADDED, 1);
      return true;
    }
    String own = launch.getEnvironment().get(BASH_ENV);
    if (own != null && !own.endsWith(AgentFiles.FOR_SCRIPTS)) {
      return false;
    }
    launch
        .getEnvironment()
        .put(BASH_ENV, Paths.get(launcher).resolveSibling(AgentFiles.FOR_SCRIPTS).toString());
    metrics.count(Event.AGENTS_OFFERED, 1);
    return true;
  }

  private static Role roleOf(Container container, LaunchCommand command) {
    if (container.getContainerTokenIdentifier().getContainerType()
        == ContainerType.APPLICATION_MASTER) {
      return Role.APPLICATION_MASTER;
    }
    int attempt = container.getContainerId().getApplicationAttemptId().getAttemptId();
    if (attempt > 1 || EngineCommands.isRetry(command.text)) {
      return Role.RETRIED_TASK;
    }
    ContainerRetryContext retry = container.getLaunchContext().getContainerRetryContext();
    boolean relaunched =
        retry != null && retry.getRetryPolicy() != ContainerRetryPolicy.NEVER_RETRY;
    return relaunched || EngineCommands.outlivesItsTasks(command.text)
        ? Role.LONG_LIVED
        : Role.TASK;
  }

  // Not YARN's list, whose lock a disk check holds while it touches the disks.
  private List<String> usableDirs() {
    List<VolumeStatus> volumes = ledger.status();
    return IntStream.range(0, volumes.size())
        .filter(volume -> volumes.get(volume).usable)
        .mapToObj(volume -> settings.localDirs.get(volume).path)
        .collect(toList());
  }

  private static String appIdOf(Container container) {
    return container.getContainerId().getApplicationAttemptId().getApplicationId().toString();
  }
}
