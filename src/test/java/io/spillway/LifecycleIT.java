package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jobs.RowsJob;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.FileWatch;
import io.spillway.testing.OnOneCluster;
import io.spillway.testing.Ports;
import io.spillway.testing.Processes;
import io.spillway.testing.Puppet;
import io.spillway.testing.RawApp;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerRetryContext;
import org.apache.hadoop.yarn.api.records.ContainerRetryPolicy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.records.AuxServiceConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.records.AuxServiceRecord;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.records.AuxServiceRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The less usual lives of containers and of aux services. */
@Timeout(180)
final class LifecycleIT extends OnOneCluster {

  @TempDir Path home;
  private SmallDrive drive;
  private Configuration settings;

  @BeforeEach
  void mount() throws Exception {
    drive = new SmallDrive(home, 64);
    settings = cluster.nodeSettings(drive.root.resolve("yarn"));
  }

  @AfterEach
  void unmount() throws IOException {
    // This runs before the inherited step, and the nodes must stop before their drive goes.
    cluster.stopNodes();
    if (drive != null) {
      drive.close();
    }
  }

  @Test
  void aContainerKeepsItsAgentThroughRelaunchReinitialisationAndRollBack() throws Exception {
    ClusterNode node = cluster.start(settings);
    try (RawApp app = new RawApp(cluster)) {
      Puppet task = new Puppet(app, home, Processes.jobClasspath());
      task.launch.setContainerRetryContext(
          ContainerRetryContext.newInstance(ContainerRetryPolicy.RETRY_ON_ALL_ERRORS, null, 1, 0));
      task.start().order("promise");
      List<Signals.Action> rebirths =
          Arrays.asList(
              () -> task.order("fail"),
              () -> app.nodes.reInitializeContainer(task.id(), task.launch, false),
              () -> app.nodes.rollbackLastReInitialization(task.id()));

      // YARN relaunches a container only if its work dir is on a good dir, which flash may cease to
      // be.
      assertThat(node.context.getContainers().get(task.id()).getWorkDir())
          .startsWith(node.home.toString());
      int lives = 1;
      for (Signals.Action rebirth : rebirths) {
        rebirth.run();
        node.awaitAttribute("AgentsAttached", ++lives);
        assertThat(task.write()).startsWith(drive.root);
        assertThat(task.write()).startsWith(drive.root);
        node.awaitAttribute("FlashReservedBytes", 0);
      }
      assertThat(task.finish()).isZero();
    }
    node.awaitEmptyDisks();
  }

  @Test
  void aContainerWithoutTheAgentIsNotShownFlash() throws Exception {
    ClusterNode node = cluster.start(settings);
    try (RawApp app = new RawApp(cluster)) {
      String dirs = node.home.resolve("dirs").toString();

      assertThat(app.run("echo $LOCAL_DIRS $LOCAL_USER_DIRS >" + dirs)).isZero();

      assertThat(Paths.get(dirs)).content().contains("/hdd1/", "/hdd2/").doesNotContain("/flash/");
    }
  }

  @Test
  void aPreemptedContainersPromisesEnd() throws Exception {
    ClusterNode node = cluster.start(settings);
    try (RawApp app = new RawApp(cluster)) {
      Puppet task = app.puppet();
      task.order("promise");
      assertThat(node.figures().get("FlashReservedBytes")).isGreaterThan(8 << 20);

      cluster.preempt(task.id());

      assertThat(task.awaitExit()).isEqualTo(ContainerExitStatus.PREEMPTED);
      node.awaitAttribute("FlashReservedBytes", 0);
    }
    node.awaitEmptyDisks();
  }

  @Test
  void anUberJobRunsOnTheHardDisksLikeAnyApplicationMaster() throws Exception {
    ClusterNode node = cluster.start(settings);
    try (Signals signals = new Signals(home);
        FileWatch flash = new FileWatch(drive.root);
        FileWatch hdds = new FileWatch(node.home);
        RowsJob job = new RowsJob(cluster, signals, "mapreduce.job.ubertask.enable=true")) {
      assertThat(job.awaitRightRows()).isZero();

      assertThat(flash.bytesOf("\\.out")).isZero();
      assertThat(hdds.bytesOf("spill.*\\.out$")).isPositive();
    }
    assertThat(node.figures()).containsEntry("AgentsAdded", 1L).containsEntry("HooksFailed", 0L);
  }

  @Test
  void aManifestCanAddReloadAndRemoveTheService() throws Exception {
    settings.setBoolean(YarnConfiguration.NM_AUX_SERVICES_MANIFEST_ENABLED, true);
    settings.setBoolean(YarnConfiguration.NM_RECOVERY_ENABLED, true);
    settings.set(YarnConfiguration.NM_RECOVERY_DIR, home.resolve("recovery").toString());
    settings.set(YarnConfiguration.NM_ADDRESS, "localhost:" + Ports.free());
    ClusterNode node = cluster.start(settings);
    node.context.getAuxServices().reload(manifest("1"));
    try (RawApp app = new RawApp(cluster)) {
      Puppet task = app.puppet();
      assertThat(task.write()).startsWith(drive.root);

      node.context.getAuxServices().reload(manifest("2"));
      task.awaitWritesUnder(drive.root);

      node.context.getAuxServices().reload(new AuxServiceRecords());
      assertThat(task.write()).startsWith(node.home);
      assertThat(task.finish()).isZero();
      assertThat(app.run("true")).isZero();
    }
    Processes.await(
        "Spillway's threads to end",
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("spillway")));
  }

  @Test
  void aClassLoaderOfItsOwnIsRefusedWithTheRemedy() {
    settings.set(
        YarnConfiguration.NM_AUX_SERVICES + ".spillway.classpath",
        new File("target/spillway.jar").getAbsolutePath());

    assertThatThrownBy(() -> cluster.start(settings))
        .hasMessageContaining(
            "spillway.classpath: Spillway cannot run in a class loader of its own");
  }

  private static AuxServiceRecords manifest(String version) {
    AuxServiceConfiguration service = new AuxServiceConfiguration();
    service.setProperty("class.name", SpillwayService.class.getName());
    return new AuxServiceRecords()
        .serviceList(
            new AuxServiceRecord().name("spillway").version(version).configuration(service));
  }
}
