package io.spillway.nodemanager.disks;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.nodemanager.Node;
import io.spillway.settings.Setting;
import io.spillway.testing.SmallDrive;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class RemountsIT {
  @ParameterizedTest
  @EnumSource
  void aDriveThatCrashedWhileTheNodeManagerWasDownStartsEmpty(
      SmallDrive.Filesystem type, @TempDir Path home) throws Exception {
    try (SmallDrive drive = new SmallDrive(home, type)) {
      Path dir = drive.root.resolve("yarn");
      Path app = Files.createDirectories(dir.resolve("usercache/ann/appcache/application_1_1"));
      Configuration conf = new Configuration(false);
      conf.set(YarnConfiguration.NM_LOCAL_DIRS, dir + "," + home.resolve("hdd"));
      conf.set(Setting.FLASH_DIRS.key, dir.toString());

      Node.beforeServices(conf);
      Node.beforeServices(conf);
      assertThat(app).as("a restart alone loses nothing").exists();

      drive.crash();
      drive.repair();
      assertThat(app).exists();
      Node.beforeServices(conf);
      assertThat(app).doesNotExist();
    }
  }
}
