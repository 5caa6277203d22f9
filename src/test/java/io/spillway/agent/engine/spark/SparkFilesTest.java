package io.spillway.agent.engine.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.spillway.agent.AgentParts;
import io.spillway.agent.file.DeferredStream;
import io.spillway.testing.LocalService;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class SparkFilesTest {
  @TempDir Path home;
  private LocalService service;
  private AgentParts agent;

  @BeforeEach
  void start() throws IOException {
    service = new LocalService(home, home, 2, "100m");
    agent = new AgentParts(service);
  }

  @AfterEach
  void stop() throws IOException {
    service.close();
  }

  @Test
  void aLocalDirThatIsALinkIsKnownByTheRealPathThatSparkUses() throws IOException {
    Path real = Files.createDirectory(home.resolve("real"));
    try (LocalService linked =
        new LocalService(
            Files.createSymbolicLink(home.resolve("link"), real),
            real.resolve("flash"),
            1,
            "100m")) {
      Path dir = new AgentParts(linked).block(1, "rdd_1_1").toPath().getParent().toRealPath();

      File block = SparkHooks.blockFile(dir.resolve("rdd_1_1").toFile());
      try (OutputStream out = SparkHooks.open(block, false)) {
        out.write(1);
      }

      assertThat(linked.filesOn(0)).containsExactly(block.toPath().toRealPath());
      assertThat(block.delete()).isTrue();
      assertThat(linked.filesOn(0, 1)).isEmpty();
    }
  }

  @Test
  void twoHundredPartitionFilesCostAFewRoundTrips() throws IOException {
    List<OutputStream> open = new ArrayList<>();
    for (int partition = 0; partition < 200; partition++) {
      open.add(SparkHooks.open(partition("temp_shuffle_" + partition), true));
      Iterables.getLast(open).write(new byte[20_000]);
    }
    for (OutputStream out : open) {
      out.close();
    }

    assertThat(service.filesOn(0)).hasSize(200);
    assertThat(service.metric("Decisions")).isLessThan(20);
  }

  @Test
  void aPartitionThatNeverLeftSparksBuffersIsJoinedFromMemory() throws IOException {
    File partition = partition("temp_shuffle_1");
    byte[] rows = {1, 2, 3, 4, 5};
    try (FileOutputStream out = SparkHooks.open(partition, true)) {
      ((DeferredStream) out).finishing();
      out.write(rows, 0, 2);
      out.write(rows, 2, 3);
      assertThat(out.getChannel().position()).isEqualTo(5);
    }
    File written = SparkHooks.writtenPartition(partition);
    ByteArrayOutputStream joined = new ByteArrayOutputStream();

    assertThat(service.filesOn(0, 1, 2)).isEmpty();
    assertThat(written.exists()).isTrue();
    assertThat(SparkReadHooks.read(written)).hasBinaryContent(rows);
    SparkReadHooks.read(written).getChannel().transferTo(1, 100, Channels.newChannel(joined));
    assertThat(joined.toByteArray()).containsExactly(2, 3, 4, 5);
    assertThat(written.delete()).isTrue();
    assertThat(written.exists()).isFalse();
  }

  @Test
  void aPartitionThatOutgrowsMemoryWhileItIsFinishedKeepsItsStart() throws IOException {
    File partition = partition("temp_shuffle_1");
    byte[] rows = new byte[100_000];
    new Random(1).nextBytes(rows);

    try (FileOutputStream out = SparkHooks.open(partition, true)) {
      ((DeferredStream) out).finishing();
      out.write(rows, 0, 1000);
      out.write(rows, 1000, 99_000);
    }

    assertThat(stored()).hasBinaryContent(rows);
    assertThat(SparkReadHooks.read(SparkHooks.writtenPartition(partition))).hasBinaryContent(rows);
  }

  @Test
  void aSpillBecomesTheOutputOnAnotherDiskWithoutACopy() throws IOException {
    File spill = written(agent.block(1, "temp_shuffle_1"));
    Object inode = Files.getAttribute(spill.toPath(), "unix:ino");
    File output = agent.block(2, "shuffle_1_2_0.data.uuid");

    SparkHooks.moveFile(spill, output);

    assertThat(Files.getAttribute(output.toPath(), "unix:ino")).isEqualTo(inode);
    assertThat(stored().toString()).contains("/shuffle_1/0c+shuffle_1_2_0.data+");
    assertThat(spill.exists()).isFalse();
  }

  @Test
  void theModeThatSparkGaveAnEmptyFileHolds() throws IOException {
    File block = agent.block(1, "rdd_1_2");
    Set<PosixFilePermission> mode = PosixFilePermissions.fromString("rw----r--");
    Files.setPosixFilePermissions(Files.createFile(block.toPath()), mode);

    assertThat(Files.getPosixFilePermissions(written(block).toPath())).isEqualTo(mode);
    assertThat(service.filesOn(0)).hasSize(1);
  }

  @Test
  void anOutputLostBeforeItsCommitIsNeitherSkippedNorCommitted() throws IOException {
    File output = written(agent.block(1, "shuffle_1_2_0.data.uuid"));
    Files.delete(stored());

    assertThat(output.exists()).isTrue();
    assertThat(output.isFile()).isTrue();
    assertThat(output.renameTo(agent.block(1, "shuffle_1_2_0.data"))).isFalse();
    assertThat(output.delete()).isTrue();
  }

  @Test
  void anOutputLostBeforeItIsClosedIsNeitherSkippedNorCommitted() throws IOException {
    File output = agent.block(1, "shuffle_1_2_0.data.uuid");
    OutputStream out = SparkHooks.open(output, true);
    Files.delete(stored());

    // Spark only logs this.
    assertThatThrownBy(out::close).isInstanceOf(IOException.class);

    assertThat(output.isFile()).isTrue();
    assertThat(output.renameTo(agent.block(1, "shuffle_1_2_0.data"))).isFalse();
  }

  @Test
  void aPartitionFileThatHasBecomeShorterFailsItsTask() throws IOException {
    File partition = written(partition("temp_shuffle_1"));
    Files.write(stored(), new byte[1]);

    assertThatThrownBy(() -> SparkHooks.writtenPartition(partition))
        .hasMessageContaining("1 of its 100 bytes");
  }

  @ParameterizedTest
  @ValueSource(strings = {"temp_local_1", "shuffle_1_2_0.data", "shuffle_1_2_0.index", "rdd_1_2"})
  void noReaderTakesAShortFileForAWholeOne(String name) throws IOException {
    // As another executor names it.
    File file = new File(written(agent.block(1, name)).getPath());
    Files.write(stored(), new byte[99]);

    for (ThrowingCallable reader :
        Arrays.<ThrowingCallable>asList(
            () -> SparkReadHooks.read(file),
            () -> SparkReadHooks.readCached(file),
            () -> SparkReadHooks.openChannel(file.toPath(), new OpenOption[0]),
            () -> SparkReadHooks.check(file),
            () -> SparkReadHooks.length(file))) {
      assertThatThrownBy(reader).hasMessageContaining("99 of its 100 bytes");
    }
  }

  @Test
  void askingWhetherALostBlockExistsDeletesNothing() throws IOException {
    File block = written(agent.block(1, "rdd_1_2"));
    Files.delete(stored());

    assertThat(block.exists()).isTrue();
    assertThat(block.toPath()).isSymbolicLink();
  }

  @Test
  void deletingAShufflesLastFileLeavesNoDirForIt() throws IOException {
    File output = written(agent.block(1, "shuffle_1_2_0.data"));
    Path group = stored().getParent();

    assertThat(output.delete()).isTrue();
    assertThat(group).doesNotExist();
  }

  @Test
  void deletingALinkOfTheJobsOwnLeavesItsTarget() throws IOException {
    Path target = Files.createFile(home.resolve("precious"));
    File block = agent.block(1, "rdd_1_2");
    Files.createSymbolicLink(block.toPath(), target);

    assertThat(block.delete()).isTrue();
    assertThat(target).exists();
  }

  private Path stored() {
    return Iterables.getOnlyElement(service.filesOn(0, 1, 2));
  }

  private File partition(String name) throws IOException {
    return (File) SparkHooks.partitionFile(agent.block(1, name));
  }

  private static File written(File block) throws IOException {
    try (OutputStream out = SparkHooks.open(block, false)) {
      out.write(new byte[100]);
    }
    return block;
  }
}
