package io.spillway.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.spillway.protocol.Kind;
import io.spillway.testing.LocalService;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SparkFilesTest {
  @TempDir Path home;
  private LocalService service;
  private SparkFiles spark;

  @BeforeEach
  void start() throws IOException {
    service = new LocalService(home, home, 2, "100m");
    spark = new AgentParts(service).agent().spark;
  }

  @AfterEach
  void stop() throws IOException {
    service.close();
  }

  @Test
  void twoHundredPartitionFilesCostAFewRoundTrips() throws IOException {
    List<OutputStream> open = new ArrayList<>();
    for (int partition = 0; partition < 200; partition++) {
      BlockFile file = block(1, "temp_shuffle_" + partition);
      file.kind = Kind.PARTITION;
      open.add(spark.open(file, true));
      Iterables.getLast(open).write(new byte[20_000]);
    }
    for (OutputStream out : open) {
      out.close();
    }

    assertThat(service.filesOn(0)).hasSize(200);
    assertThat(service.metric("Decisions")).isLessThan(20);
  }

  @Test
  void aSpillBecomesTheOutputOnAnotherDiskWithoutACopy() throws IOException {
    BlockFile spill = written(block(1, "temp_shuffle_1"));
    Object inode = Files.getAttribute(spill.toPath(), "unix:ino");
    BlockFile output = block(2, "shuffle_1_2_0.data.uuid");

    spark.move(spill, output);

    assertThat(Files.getAttribute(output.toPath(), "unix:ino")).isEqualTo(inode);
    assertThat(Iterables.getOnlyElement(service.filesOn(0, 1, 2)).toString())
        .contains("0c+shuffle_1_2_0.data+");
    assertThat(spill.exists()).isFalse();
  }

  @Test
  void theModeThatSparkGaveAnEmptyFileHolds() throws IOException {
    BlockFile block = block(1, "rdd_1_2");
    Set<PosixFilePermission> mode = PosixFilePermissions.fromString("rw----r--");
    Files.setPosixFilePermissions(Files.createFile(block.toPath()), mode);

    assertThat(Files.getPosixFilePermissions(written(block).toPath())).isEqualTo(mode);
    assertThat(service.filesOn(0)).hasSize(1);
  }

  @Test
  void anOutputLostBeforeItsCommitIsNeitherSkippedNorCommitted() throws IOException {
    BlockFile output = written(block(1, "shuffle_1_2_0.data.uuid"));
    Files.delete(Iterables.getOnlyElement(service.filesOn(0)));

    assertThat(output.exists()).isTrue();
    assertThat(output.isFile()).isTrue();
    assertThat(output.renameTo(block(1, "shuffle_1_2_0.data"))).isFalse();
    assertThat(output.delete()).isTrue();
  }

  @Test
  void aPartitionFileThatHasBecomeShorterFailsItsTask() throws IOException {
    BlockFile partition = block(1, "temp_shuffle_1");
    partition.kind = Kind.PARTITION;
    Files.write(written(partition).toPath(), new byte[1]);

    assertThatThrownBy(() -> spark.writtenPartition(partition))
        .hasMessageContaining("1 of its 100 bytes");
  }

  @Test
  void deletingALinkOfTheJobsOwnLeavesItsTarget() throws IOException {
    Path target = Files.createFile(home.resolve("precious"));
    BlockFile block = block(1, "rdd_1_2");
    Files.createSymbolicLink(block.toPath(), target);

    assertThat(block.delete()).isTrue();
    assertThat(target).exists();
  }

  private BlockFile written(BlockFile block) throws IOException {
    try (OutputStream out = spark.open(block, false)) {
      out.write(new byte[100]);
    }
    return block;
  }

  private BlockFile block(int hdd, String name) throws IOException {
    Path subdir =
        Files.createDirectories(Paths.get(service.appDirs.get(hdd), "blockmgr-" + hdd, "0c"));
    return (BlockFile) spark.wrap(subdir.resolve(name).toFile());
  }
}
