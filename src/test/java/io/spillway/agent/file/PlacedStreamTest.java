package io.spillway.agent.file;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.MoreObjects;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.spillway.agent.AgentParts;
import io.spillway.agent.engine.spark.SparkHooks;
import io.spillway.store.Store;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class PlacedStreamTest {
  private static final int MIB = 1 << 20;

  private Path home;
  private LocalService service;
  private AgentParts agent;

  @BeforeEach
  @BeforeTry
  void start() throws IOException {
    home = Files.createTempDirectory("stream");
    service = new LocalService(home, home, 2, "2m");
    agent = new AgentParts(service);
  }

  @AfterEach
  @AfterTry
  void stop() throws IOException {
    service.close();
    MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  @Property(seed = "4", tries = 25)
  void anyMixOfWritesGivesThePlainStreamsFileAcrossARescue(
      @ForAll long seed, @ForAll boolean append) throws Exception {
    File placed = agent.spill(1);
    File plain = home.resolve("plain").toFile();

    exercise(agent.open(placed, append), new Random(seed), append);
    exercise(new FileOutputStream(plain, append), new Random(seed), append);

    assertThat(service.filesOn(0)).isEmpty();
    assertThat(placed.toPath()).isSymbolicLink();
    assertThat(
            Arrays.equals(Files.readAllBytes(placed.toPath()), Files.readAllBytes(plain.toPath())))
        .isTrue();
    assertThat(agent.delete(placed)).isTrue();
    assertThat(service.filesOn(0, 1, 2)).isEmpty();
  }

  @Test
  void aRescueGoesOnToTheNextHardDiskAndIgnoresAnInterrupt() throws Exception {
    File file = output();
    block(1);

    Thread.currentThread().interrupt();
    try (OutputStream out = SparkHooks.open(file)) {
      out.write(new byte[MIB]);
      out.write(new byte[2 * MIB]);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }

    assertThat(file.toPath().toRealPath()).startsWith(home.resolve("hdd2")).hasSize(3 * MIB);
  }

  @Test
  void aRescueWorksAfterTheDriveHasBeenWiped() throws Exception {
    agent.open(agent.spill(0), false).close();
    MoreFiles.deleteDirectoryContents(
        Paths.get(service.appDirs.get(0)), RecursiveDeleteOption.ALLOW_INSECURE);

    File file = agent.spill(1);
    try (OutputStream out = agent.open(file, false)) {
      out.write(new byte[3 * MIB]);
    }

    assertThat(service.filesOn(1, 2)).containsExactly(file.toPath().toRealPath());
  }

  @Test
  void aFileThatNoHardDiskTakesCarriesOnWhereItIs() throws Exception {
    File file = output();
    block(1);
    block(2);

    try (OutputStream out = SparkHooks.open(file)) {
      out.write(new byte[3 * MIB]);
    }

    assertThat(file.toPath()).hasSize(3 * MIB);
    assertThat(agent.log()).contains("No hard disk could take");
    Processes.await("the fault", () -> service.metric("RescueFailedFaults") == 1);
  }

  @Test
  void aFileRenamedWhileOpenIsNotConfusedWithItsSuccessor() throws Exception {
    File file = agent.spill(1);
    File renamed = new File(file.getPath() + ".old");
    try (OutputStream out = agent.open(file, false)) {
      out.write(1);
      assertThat(file.renameTo(renamed)).isTrue();
      Files.write(file.toPath(), new byte[] {2, 2});
      out.write(new byte[3 * MIB]);
    }

    assertThat(file).hasBinaryContent(new byte[] {2, 2});
    assertThat(renamed).hasSize(3 * MIB + 1);
  }

  @Test
  void aWriterKeepsItsFlashAcrossARestartOfTheService() throws Exception {
    File file = agent.spill(1);
    try (OutputStream out = agent.open(file, false)) {
      service.stopEndpoint();
      service.restart();
      out.write(new byte[MIB]);
    }

    assertThat(service.filesOn(0)).containsExactly(file.toPath().toRealPath());
    Processes.await("its lease", () -> service.ledger.applications().get(0).flashHeldBytes > 0);
  }

  @Test
  void aWriterStaysOnRoomyFlashWhileTheServiceDoesNotAnswer() throws Exception {
    File file = agent.spill(1);

    try (OutputStream out = agent.open(file, false)) {
      service.stopEndpoint();
      out.write(new byte[3 * MIB]);
    } finally {
      service.restart();
    }

    assertThat(service.filesOn(0)).containsExactly(file.toPath().toRealPath());
  }

  @Test
  void deletingADagsDirFromEveryLocalDirLeavesNothingOfItsFiles() throws Exception {
    for (int size : new int[] {MIB, 3 * MIB}) {
      File output = agent.name("dag_1/output/attempt_1_0001_1_00_" + size + "_0_10002/file.out");
      try (OutputStream out = agent.open(output, false)) {
        out.write(new byte[size]);
      }
    }
    assertThat(service.filesOn(0, 1, 2)).hasSize(2);

    for (String appDir : service.appDirs) {
      Processes.run("rm", "-rf", appDir + "/dag_1");
    }

    assertThat(service.appDirs).allSatisfy(dir -> assertThat(Paths.get(dir)).isEmptyDirectory());
  }

  private File output() throws IOException {
    return agent.block(1, "shuffle_1_1_0.data");
  }

  /** Makes a hard disk refuse Spark's files. */
  private void block(int hdd) throws IOException {
    Files.createFile(Paths.get(service.appDirs.get(hdd), Store.DIR));
  }

  private void exercise(FileOutputStream stream, Random random, boolean append) throws IOException {
    Path source = home.resolve("source");
    try (FileOutputStream out = stream) {
      FileChannel channel = out.getChannel();
      while (channel.size() < 3 * MIB) {
        byte[] bytes = new byte[random.nextInt(200_000)];
        random.nextBytes(bytes);
        int operation = random.nextInt(append ? 5 : 7);
        if (operation == 0) {
          out.write(bytes);
        } else if (operation == 1) {
          out.write(bytes.length);
        } else if (operation == 2) {
          channel.write(new ByteBuffer[] {ByteBuffer.wrap(bytes), ByteBuffer.allocate(3)});
        } else if (operation == 3) {
          try (FileChannel in = FileChannel.open(Files.write(source, bytes))) {
            Long hooked = StreamHooks.transferTo(in, 0, bytes.length, channel);
            assertThat(hooked != null ? hooked : in.transferTo(0, bytes.length, channel))
                .isEqualTo(bytes.length);
          }
        } else if (operation == 4) {
          channel.truncate(Math.max(0, channel.size() - 1000));
        } else if (operation == 5) {
          channel.write(ByteBuffer.wrap(bytes), channel.size() / 2);
        } else {
          channel.position(Math.max(0, channel.size() - 50_000));
        }
      }
      MoreObjects.firstNonNull(StreamHooks.getFD(out), out.getFD()).sync();
    }
  }
}
