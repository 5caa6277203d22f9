package io.spillway.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.spillway.protocol.Store;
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
    File placed = agent.allocate("a_spill_1.out", 0);
    File plain = home.resolve("plain").toFile();

    exercise(agent.open(placed, append), new Random(seed), append);
    exercise(new FileOutputStream(plain, append), new Random(seed), append);

    assertThat(Files.isSymbolicLink(placed.toPath())).isTrue();
    assertThat(
            Arrays.equals(Files.readAllBytes(placed.toPath()), Files.readAllBytes(plain.toPath())))
        .isTrue();
    assertThat(agent.delete(placed)).isTrue();
    assertThat(service.filesOn(0, 1, 2)).isEmpty();
  }

  @Test
  void aRescueGoesOnToTheNextHardDiskAndIgnoresAnInterrupt() throws Exception {
    Files.createFile(Paths.get(service.appDirs.get(1), Store.DIR));
    File file = agent.allocate("a_spill_1.out", 0);
    Thread.currentThread().interrupt();
    try (OutputStream out = agent.open(file, false)) {
      out.write(new byte[MIB]);
      out.write(new byte[2 * MIB]);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }

    assertThat(file.toPath().toRealPath()).startsWith(home.resolve("hdd2")).hasSize(3 * MIB);
  }

  @Test
  void aRescueWorksAfterTheDriveHasBeenWiped() throws Exception {
    agent.allocate("a_spill_0.out", 0);
    MoreFiles.deleteDirectoryContents(
        Paths.get(service.appDirs.get(0)), RecursiveDeleteOption.ALLOW_INSECURE);

    File file = agent.allocate("a_spill_1.out", 0);
    try (OutputStream out = agent.open(file, false)) {
      out.write(new byte[3 * MIB]);
    }

    assertThat(file.toPath()).startsWithRaw(Paths.get(service.appDirs.get(0))).isSymbolicLink();
  }

  @Test
  void aFileThatNoHardDiskTakesCarriesOnWhereItIs() throws Exception {
    Files.createFile(Paths.get(service.appDirs.get(1), Store.DIR));
    Files.createFile(Paths.get(service.appDirs.get(2), Store.DIR));
    File file = agent.allocate("a_spill_1.out", 0);
    try (OutputStream out = agent.open(file, false)) {
      out.write(new byte[3 * MIB]);
    }

    assertThat(file).hasSize(3 * MIB);
    Processes.await("the fault", () -> service.metric("RescueFailedFaults") == 1);
  }

  @Test
  void aFileRenamedWhileOpenIsNotConfusedWithItsSuccessor() throws Exception {
    File file = agent.allocate("a_spill_1.out", 0);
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
    File file = agent.allocate("a_spill_1.out", 1000);
    try (OutputStream out = agent.open(file, false)) {
      service.stopEndpoint();
      service.restartEndpoint();
      out.write(new byte[MIB]);
    }

    assertThat(service.filesOn(0)).containsExactly(file.toPath());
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
            assertThat(StreamHooks.transferTo(in, 0, bytes.length, channel))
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
      StreamHooks.getFD(out).sync();
    }
  }
}
