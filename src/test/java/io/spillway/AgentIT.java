package io.spillway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.io.ByteStreams;
import io.spillway.jobs.AllocatorJob;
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
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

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
    assertThat(service.metric("RescuedFiles")).isEqualTo(2);
    assertThat(service.filesOn(0, 1, 2)).isEmpty();
  }

  @Test
  void aTaskKilledDuringARescueLeavesAllThatItWroteUnderTheName() throws Exception {
    Process task = job(THIS_JAVA, "loneSpill", 5000).start();
    Path name = Paths.get(service.appDirs.get(0), "attempt_1_0001_m_000000_0_spill_0.out");
    try {
      while (service.filesOn(1, 2).isEmpty()) {
        assertThat(task.isAlive()).isTrue();
      }
    } finally {
      task.destroyForcibly().waitFor();
    }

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

  @Test
  void userCodeGetsFlashWithAnyHintAndHadoopsExceptionWhenNothingHasRoom() throws Exception {
    runSilently(job(THIS_JAVA, "userCode", 0));

    assertThat(service.filesOn(0)).hasSize(5);
    assertThat(service.filesOn(1, 2)).isEmpty();
  }

  @Test
  void withoutTheServiceEveryFileGoesToAHardDisk() throws Exception {
    ProcessBuilder job = job(THIS_JAVA, "userCode", 0);
    service.stopEndpoint();
    try {
      runSilently(job);
    } finally {
      service.restartEndpoint();
    }

    assertThat(service.filesOn(0)).isEmpty();
    assertThat(service.filesOn(1, 2)).hasSize(5);
  }

  @Test
  void withoutATicketTheTaskRunsAsStock() throws Exception {
    ProcessBuilder job = job(THIS_JAVA, "userCode", 0);
    job.environment().remove("HADOOP_TOKEN_FILE_LOCATION");

    runSilently(job);

    assertThat(service.filesOn(0, 1, 2)).hasSize(5);
    assertThat(service.metric("AgentsAttached")).isZero();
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
