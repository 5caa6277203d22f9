package io.spillway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.MoreCollectors;
import com.google.common.io.ByteStreams;
import io.spillway.jobs.AllocatorJob;
import io.spillway.jobs.UserCodeJob;
import io.spillway.nodemanager.launch.LaunchParts;
import io.spillway.testing.FileWatch;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.jar.JarFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shipped agent in real JVMs, on a real small drive. */
@Timeout(120)
final class AgentIT {
  private static final String THIS_JAVA = System.getProperty("java.home");
  private static final String JAVAS = "io.spillway.testing.Processes#javaHomes";

  @TempDir Path home;
  private SmallDrive drive;
  private LocalService service;
  private Signals signals;

  @BeforeEach
  void start() throws Exception {
    drive = new SmallDrive(home, 32);
    service = new LocalService(home, drive.root, 2, "");
    signals = new Signals(home);
  }

  @AfterEach
  void stop() throws Exception {
    try (SmallDrive mounted = drive;
        LocalService running = service;
        Signals answered = signals) {
      if (running != null) {
        Processes.await("promises to end", () -> running.metric("FlashReservedBytes") == 0);
      }
    }
  }

  @ParameterizedTest
  @MethodSource(JAVAS)
  void aFileLargerThanTheDriveIsRescuedBeforeTheCeiling(String javaHome) throws Exception {
    signals.on("writing", () -> assertThat(service.filesOn(0)).hasSize(1));
    signals.on("holding", () -> assertThat(service.filesOn(1, 2)).hasSize(1));
    try (FileWatch flash = new FileWatch(drive.root)) {
      runSilently(job(javaHome, "loneSpill", 500));

      assertThat(flash.peakFilesystemBytes())
          .isLessThanOrEqualTo(service.metric("FlashCeilingBytes"));
    }
    assertThat(service.metric("RescuedFiles")).isOne();
    assertThat(service.filesOn(0, 1, 2)).isEmpty();
  }

  @ParameterizedTest
  @MethodSource(JAVAS)
  void aFileIsRescuedFromADriveOnWhichEveryFreedBlockIsTakenAtOnce(String javaHome)
      throws Exception {
    AtomicBoolean done = new AtomicBoolean();
    ExecutorService filler = Executors.newSingleThreadExecutor();
    List<Future<?>> filling = new CopyOnWriteArrayList<>();
    signals.on(
        "writing",
        () -> {
          drive.fill();
          assertThatThrownBy(() -> Files.createDirectory(drive.root.resolve("probe")))
              .hasMessageContaining("No space left");
          filling.add(filler.submit(() -> grabUntil(done)));
        });
    try {
      runSilently(job(javaHome, "loneSpill", 30));
    } finally {
      done.set(true);
      filler.shutdown();
    }
    Iterables.getOnlyElement(filling).get();
    assertThat(service.metric("RescuedFiles")).isPositive();
    assertThat(service.filesOn(0, 1, 2)).isEmpty();
  }

  @Test
  void aTaskKilledDuringARescueLeavesAllThatItWroteUnderTheName() throws Exception {
    Process task = job(THIS_JAVA, "loneSpill", 5000).start();

    try {
      while (service.filesOn(1, 2).stream()
          .noneMatch(file -> file.toString().contains("_spill_"))) {
        assertThat(task.isAlive()).isTrue();
      }
    } finally {
      task.destroyForcibly().waitFor();
    }

    Path name =
        service.appDirs.stream()
            .map(dir -> Paths.get(dir, "attempt_1_0001_m_000000_0_spill_0.out"))
            .filter(Files::exists)
            .collect(MoreCollectors.onlyElement());
    byte[] found = Files.readAllBytes(name);
    long chunksWritten = Files.size(signals.dir.resolve(AllocatorJob.PROGRESS));
    assertThat(chunksWritten).isPositive();
    assertThat((long) found.length)
        .isGreaterThanOrEqualTo(chunksWritten * AllocatorJob.CHUNK_BYTES);
    for (int start = 0;
        start + AllocatorJob.CHUNK_BYTES <= found.length;
        start += AllocatorJob.CHUNK_BYTES) {
      byte[] chunk = Arrays.copyOfRange(found, start, start + AllocatorJob.CHUNK_BYTES);
      assertThat(Arrays.equals(chunk, AllocatorJob.chunk(start / AllocatorJob.CHUNK_BYTES)))
          .isTrue();
    }
  }

  @Test
  void theAgentWritesOnlyInTheDirsThatDockerAndRuncMountWritable() throws Exception {
    ProcessBuilder job = job(THIS_JAVA, "loneSpill", 500);
    StringBuilder mounts = new StringBuilder("set -e");
    for (int volume = 0; volume < service.dirs.size(); volume++) {
      mounts.append(
          String.format(
              "; mount --bind %1$s %1$s; mount --bind %2$s %2$s; mount -o remount,bind,ro %1$s",
              service.dirs.get(volume), service.appDirs.get(volume)));
    }
    job.command()
        .addAll(0, Arrays.asList("unshare", "--mount", "sh", "-c", mounts + "; exec \"$@\"", "sh"));

    runSilently(job);

    assertThat(service.metric("RescuedFiles")).isOne();
  }

  @Test
  void anObjectStoresUploadBufferIsPlacedAndRescued() throws Exception {
    signals.on(
        "writing",
        () -> {
          assertThat(service.filesOn(0)).hasSize(1);
          drive.fill();
        });

    runSilently(job(THIS_JAVA, "uploadBuffer", 0));

    assertThat(service.metric("RescuedFiles")).isOne();
    assertThat(service.filesOn(0, 1, 2)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {17, 25})
  void filesOfUserCodeBehaveAsOnAHardDisk(int java) throws Exception {
    ProcessBuilder job =
        service.container(
            Processes.javaHome(java), true, Processes.jobClasspath(), UserCodeJob.class.getName());
    job.environment().keySet().removeIf(name -> name.matches("LANG.*|LC_.*"));

    // Java warns of the security manager there.
    Path errors = home.resolve("stderr");
    int code = job.redirectError(errors.toFile()).start().waitFor();

    assertThat(code).as(Files.readAllLines(errors).toString()).isZero();
    assertThat(service.filesOn(1, 2)).isEmpty();
    assertThat(service.metric("FlashOtherAllocations")).isZero();
    assertThat(service.metric("HooksFailed")).isZero();
  }

  @Test
  void withoutTheServiceEveryFileGoesToAHardDisk() throws Exception {
    ProcessBuilder job = job(THIS_JAVA, "loneSpill", 20);
    signals.on("holding", () -> assertThat(service.filesOn(1, 2)).hasSize(2));

    service.stopEndpoint();
    try {
      runSilently(job);
    } finally {
      service.restart();
    }
  }

  @Test
  void withoutATicketTheTaskRunsAsOnHardDisksAlone() throws Exception {
    ProcessBuilder job = job(THIS_JAVA, "loneSpill", 500);
    job.environment().remove("HADOOP_TOKEN_FILE_LOCATION");
    signals.on("holding", () -> assertThat(service.filesOn(1, 2)).hasSize(2));

    runSilently(job);

    assertThat(service.metric("AgentsAttached")).isZero();
  }

  @Test
  void thePluginsJarOnAJobsClasspathHasNoClassOfTheAgents() throws Exception {
    Path launcher = Paths.get(LaunchParts.publishAgent(service.dirs.get(1)));
    try (JarFile plugin = new JarFile("target/spillway.jar");
        JarFile agent = new JarFile(launcher.resolveSibling("spillway-agent.jar").toFile())) {
      assertThat(Collections.list(agent.entries()))
          .filteredOn(entry -> entry.getName().endsWith(".class"))
          .isNotEmpty()
          .allMatch(entry -> plugin.getEntry(entry.getName()) == null);
    }
  }

  private boolean grabUntil(AtomicBoolean done) throws IOException {
    while (!done.get()) {
      drive.grab();
    }
    return true;
  }

  private ProcessBuilder job(String javaHome, String what, int chunks) throws Exception {
    return service.container(
        javaHome,
        true,
        Processes.jobClasspath(),
        AllocatorJob.class.getName(),
        what,
        signals.dir.toString(),
        String.valueOf(chunks));
  }

  private void runSilently(ProcessBuilder job) throws Exception {
    Process process = job.redirectErrorStream(true).start();
    assertThat(new String(ByteStreams.toByteArray(process.getInputStream()), UTF_8)).isEmpty();
    assertThat(process.waitFor()).isZero();
    Processes.await("the last frames", () -> service.metric("FlashReservedBytes") == 0);
    assertThat(service.metric("HooksFailed")).isZero();
  }
}
