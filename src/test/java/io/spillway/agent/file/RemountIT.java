package io.spillway.agent.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.io.ByteStreams;
import io.spillway.agent.AgentParts;
import io.spillway.agent.engine.spark.SparkHooks;
import io.spillway.agent.engine.spark.SparkReadHooks;
import io.spillway.jobs.AllocatorJob;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import io.spillway.testing.SmallDrive;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What an agent's reader makes of a real filesystem that failed while no probe was looking. */
final class RemountIT {
  private static final byte[] CONTENT = AllocatorJob.chunk(1);

  @TempDir Path home;

  @ParameterizedTest
  @EnumSource
  void aFileIsLostWithItsMountingEvenIfItComesBackAsLongAsItWas(SmallDrive.Filesystem type)
      throws Exception {
    try (SmallDrive drive = new SmallDrive(home, type);
        LocalService service = new LocalService(home, drive.root, 1, "")) {
      AgentParts agent = new AgentParts(service);
      File block = written(agent.block(1, "rdd_1_1"));
      Processes.run("sync", "-f", drive.root);

      drive.crash();
      drive.repair();
      Files.write(block.toPath(), new byte[CONTENT.length]);

      assertThatThrownBy(() -> SparkReadHooks.read(block)).hasMessageContaining("mounted again");
      Processes.await(
          "new files to get flash",
          () -> written(agent.block(1, "rdd_1_2")).toPath().toRealPath().startsWith(drive.root));
      try (InputStream in = SparkReadHooks.read(agent.block(1, "rdd_1_2"))) {
        assertThat(ByteStreams.toByteArray(in)).isEqualTo(CONTENT);
      }
    }
  }

  @Test
  void aReaderThatIsUnderWayHearsThatItsFilesystemHasFoundAnError() throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 32);
        LocalService service = new LocalService(home, drive.root, 1, "");
        FileInputStream in =
            SparkReadHooks.read(written(new AgentParts(service).block(1, "rdd_1_1")))) {
      assertThat(in.read()).isEqualTo(CONTENT[0] & 0xff);

      drive.turnReadOnly();

      Processes.await(
          "the loss",
          () -> catchThrowable(() -> in.getChannel().read(ByteBuffer.allocate(1), 0)) != null);
      assertThatThrownBy(in::read).hasMessageContaining("was lost");
    }
  }

  @Test
  void aFileThatFillsItsHardDiskGoesOnOnAnother() throws Exception {
    try (SmallDrive first = new SmallDrive(home, "hdd1", 16);
        SmallDrive second = new SmallDrive(home, "hdd2", 64);
        LocalService service = new LocalService(home, home.resolve("flash"), 2, "1m")) {
      second.fill();
      AgentParts agent = new AgentParts(service);
      File spill = agent.spill(0);
      Processes.await("a probe", () -> !service.ledger.status(2).underCeiling);

      try (OutputStream out = agent.open(spill, false)) {
        out.write(new byte[2 << 20]);
        assertThat(spill.toPath().toRealPath()).startsWith(first.root);
        second.empty();
        Processes.await("a probe", () -> service.ledger.status(2).underCeiling);
        for (int chunk = 0; chunk < 18; chunk++) {
          out.write(new byte[1 << 20]);
        }
      }

      assertThat(spill.toPath().toRealPath()).startsWith(second.root).hasSize(20 << 20);
      assertThat(service.filesOn(0, 1)).isEmpty();
    }
  }

  private static File written(File block) throws IOException {
    try (OutputStream out = SparkHooks.open(block, false)) {
      out.write(CONTENT);
    }
    return block;
  }
}
