package io.spillway.volume;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class MountPointsTest {
  private static final String DATA = "/dev/sdb /data xfs rw 0 0";
  private static final String FLASH = "/dev/nvme0n1 /data/nvme xfs rw 0 0";

  @TempDir Path home;

  @Test
  void aDriveThatHasBeenSeenIsMissedOnAnyFilesystem() throws IOException {
    MountPoints points = mountPoints("/disk1/yarn");

    mount(DATA, FLASH);
    assertThat(points.isDriveMissing()).isFalse();
    mount(DATA);
    assertThat(points.isDriveMissing()).isTrue();
    mount(DATA, FLASH);
    assertThat(points.isDriveMissing()).isFalse();
  }

  @Test
  void aDriveThatShouldHaveBeenMountedAtBootIsMissed() throws IOException {
    Files.write(home.resolve("fstab"), Arrays.asList("# disks", "", "UUID=1 none swap sw", FLASH));
    mount(DATA);

    assertThat(mountPoints("/disk1/yarn").isDriveMissing()).isTrue();
  }

  @Test
  void aDirOnAHardDisksFilesystemHasNoDriveOfItsOwn() throws IOException {
    mount(DATA);

    assertThat(mountPoints("/data/yarn").isDriveMissing()).isTrue();
  }

  private MountPoints mountPoints(String hdd) {
    return new MountPoints(
        Paths.get("/data/nvme/yarn"),
        Arrays.asList(Paths.get(hdd)),
        home.resolve("mounts"),
        home.resolve("fstab"));
  }

  private void mount(String... lines) throws IOException {
    Files.write(home.resolve("mounts"), Arrays.asList(lines));
  }
}
