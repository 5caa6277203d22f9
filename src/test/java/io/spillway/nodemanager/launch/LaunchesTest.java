package io.spillway.nodemanager.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.google.common.collect.ImmutableMap;
import io.spillway.endpoint.Identity;
import io.spillway.protocol.Ticket;
import io.spillway.settings.Setting;
import io.spillway.settings.Settings;
import io.spillway.testing.LocalService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class LaunchesTest {
  private static final int FLASH = 0;

  @TempDir Path home;
  private LocalService service;
  private Launches launches;

  @BeforeEach
  void start() throws Exception {
    service = new LocalService(home, home, 1, "100m");
    Configuration conf = new Configuration(false);
    conf.set(YarnConfiguration.NM_LOCAL_DIRS, String.join(",", service.dirs));
    conf.set(Setting.FLASH_DIRS.key, service.dirs.get(FLASH));
    conf.set(Setting.USERS.key, "ann");

    AgentFiles jar = new AgentFiles(new byte[1]);
    Files.createDirectory(Paths.get(service.dirs.get(1), "filecache"));
    jar.publishIn(service.dirs.get(1));
    Settings settings = new Settings(conf);
    launches =
        new Launches(
            settings,
            new Runtimes(conf, ImmutableMap.of()),
            new HiddenFlash(settings),
            service.ledger,
            service.metrics);
    launches.startAdding(new Launches.Agents(jar, Identity.fresh(service.dirs), 1));
  }

  @AfterEach
  void stop() throws IOException {
    service.close();
  }

  @Test
  void theSecretGoesInTheCredentialsAloneAndTheAgentIsAddedOnce() throws Exception {
    Container container = container("01_000002", "ann", "java Main");
    launches.entered(container, ContainerState.SCHEDULED);
    launches.entered(container, ContainerState.SCHEDULED);

    Ticket ticket =
        Ticket.fromBytes(container.getCredentials().getSecretKey(new Text(Ticket.ALIAS)));
    assertThat(ticket.appDirs.get(1))
        .isEqualTo(home + "/hdd1/usercache/ann/appcache/application_1_0001");
    assertThat(container.getLaunchContext().getEnvironment()).isEmpty();
    assertThat(container.getLaunchContext().getCommands())
        .singleElement()
        .asString()
        .containsOnlyOnce("/bin/sh " + home + "/hdd1/filecache/spillway-agent.sh")
        .endsWith(" java Main");
  }

  @Test
  void aShellContainerKeepsItsCommandAndGetsFlashForItsScratch() throws Exception {
    Container container = container("01_000002", "ann", "./run.sh");

    assertThat(scratchOf(container)).isEqualTo(FLASH);
    assertThat(container.getLaunchContext().getCommands()).containsExactly("./run.sh");
  }

  @Test
  void aUserWhoIsNotListedOrOptsOutGetsNeitherAgentNorFlash() throws Exception {
    Container optedOut = container("01_000002", "ann", "java Main");
    optedOut.getLaunchContext().getEnvironment().put(Launches.OPT_OUT, " True");

    for (Container container :
        Arrays.asList(optedOut, container("01_000003", "bob", "java Main"))) {
      assertThat(scratchOf(container)).isNotEqualTo(FLASH);
      assertThat(container.getLaunchContext().getCommands()).containsExactly("java Main");
    }
    assertThat(service.metric("ContainersWithoutAgent")).isEqualTo(2);
  }

  @Test
  void aSparkExecutorHasItsWorkDirOnAHardDisk() throws Exception {
    String command = "java org.apache.spark.executor.YarnCoarseGrainedExecutorBackend";

    assertThat(scratchOf(container("01_000002", "ann", command))).isNotEqualTo(FLASH);
    assertThat(service.metric("SpilledAllocations")).isZero();
  }

  @Test
  void everyKindOfRetryHasItsScratchOnAHardDisk() throws Exception {
    assertThat(scratchOf(container("02_000002", "ann", "java Main"))).isNotEqualTo(FLASH);
    assertThat(scratchOf(container("01_000002", "ann", "java M attempt_1_0001_m_000000_1")))
        .isNotEqualTo(FLASH);
    launches.entered(container("01_000003", "ann", "false"), ContainerState.EXITED_WITH_FAILURE);
    assertThat(scratchOf(container("01_000004", "ann", "java Main"))).isNotEqualTo(FLASH);

    assertThat(service.metric("SpillsRetry")).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({
    "CONTAINER_NETWORK, host, true",
    "CONTAINER_NETWORK, '', true",
    "CONTAINER_NETWORK, bridge, false",
    "RUN_OVERRIDE_DISABLE, true, false",
    "SERVICE_MODE, true, false"
  })
  void aDockerContainerGetsTheAgentOrIsCounted(String option, String value, boolean agent)
      throws Exception {
    Container container = container("01_000002", "ann", "java Main");
    container.getLaunchContext().getEnvironment().put("YARN_CONTAINER_RUNTIME_TYPE", "docker");
    container
        .getLaunchContext()
        .getEnvironment()
        .put("YARN_CONTAINER_RUNTIME_DOCKER_" + option, value);

    launches.entered(container, ContainerState.SCHEDULED);

    assertThat(container.getLaunchContext().getCommands().get(0).contains("spillway-agent"))
        .isEqualTo(agent);
    assertThat(service.metric("ContainersWithoutAgent")).isEqualTo(agent ? 0 : 1);
  }

  @Test
  void dockersEntryPointModeIsSeenInTheNodeManagersOwnEnvironmentAndSettings() {
    String entryPoint = "YARN_CONTAINER_RUNTIME_DOCKER_RUN_OVERRIDE_DISABLE";
    Map<String, String> docker = ImmutableMap.of("YARN_CONTAINER_RUNTIME_TYPE", "docker");
    Configuration conf = new Configuration(false);

    Runtimes byEnvironment = new Runtimes(conf, ImmutableMap.of(entryPoint, "true"));
    conf.set(YarnConfiguration.NM_ADMIN_USER_ENV, "A=b," + entryPoint + "=true");

    assertThat(byEnvironment.canRunAgent(docker)).isFalse();
    assertThat(byEnvironment.canRunAgent(ImmutableMap.of())).isTrue();
    assertThat(new Runtimes(conf, ImmutableMap.of()).canRunAgent(docker)).isFalse();
  }

  private int scratchOf(Container container) throws Exception {
    launches.entered(container, ContainerState.SCHEDULED);
    return service.ledger.placeWorkDir(container.getContainerId().toString());
  }

  private static Container container(String suffix, String user, String command) {
    ContainerTokenIdentifier token = mock(ContainerTokenIdentifier.class);
    when(token.getContainerType()).thenReturn(ContainerType.TASK);
    Container container = mock(Container.class);
    when(container.getContainerId())
        .thenReturn(ContainerId.fromString("container_1_0001_" + suffix));
    when(container.getUser()).thenReturn(user);
    when(container.getCredentials()).thenReturn(new Credentials());
    when(container.getContainerTokenIdentifier()).thenReturn(token);
    when(container.getLaunchContext())
        .thenReturn(
            ContainerLaunchContext.newInstance(
                null, new HashMap<>(), Arrays.asList(command), null, null, null));
    return container;
  }
}
