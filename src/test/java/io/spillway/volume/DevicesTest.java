package io.spillway.volume;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class DevicesTest {
  @TempDir Path disks;

  @Test
  void aMultipathDriveThatCountsNothingItselfIsTheSumOfItsPaths() throws IOException {
    disk("nvme0c0n1", 10);
    disk("nvme0c1n1", 30);
    disk("nvme0c0n11", 500);
    disk("nvme1c2n1", 500);

    assertThat(Devices.trafficIn(disk("nvme0n1", 0), disks).writtenBytes).isEqualTo(40 * 512);
    assertThat(Devices.trafficIn(disk("nvme0n1/nvme0n1p1", 0), disks).writtenBytes)
        .isEqualTo(40 * 512);
  }

  @Test
  void aDriveThatCountsForItselfIsNotCountedTwice() throws IOException {
    disk("nvme0c0n1", 10);

    assertThat(Devices.trafficIn(disk("nvme0n1", 10), disks).writtenBytes).isEqualTo(10 * 512);
  }

  private Path disk(String name, int sectorsWritten) throws IOException {
    Path dir = Files.createDirectories(disks.resolve(name));
    Files.write(
        dir.resolve("stat"), Arrays.asList("   0 0  0 0 0 0 " + sectorsWritten + " 0 0 0 0"));
    return dir;
  }
}
