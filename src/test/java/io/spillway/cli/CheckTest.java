package io.spillway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.spillway.settings.Setting;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class CheckTest {
  private final StringWriter printed = new StringWriter();

  @TempDir Path home;

  @Test
  void passesTheShippedFragmentOnceItsDirIsALocalDir() throws IOException {
    assertThat(check("/mnt/nvme0/yarn,/d1", false)).isZero();
  }

  @Test
  void findsADriveThatIsNotMounted() throws IOException {
    assumeTrue(Files.notExists(Paths.get("/mnt/nvme0")));

    assertThat(check("/mnt/nvme0/yarn,/d1", true)).isOne();
    assertThat(printed.toString()).contains("lies on the root filesystem");
  }

  @Test
  void findsAFlashDirThatIsNoLocalDir() throws IOException {
    assertThat(check("/d1", false)).isOne();
    assertThat(printed.toString())
        .contains("/mnt/nvme0/yarn is not in yarn.nodemanager.local-dirs");
  }

  private int check(String localDirs, boolean requireMount) throws IOException {
    Configuration conf = new Configuration(false);
    conf.addResource(new FileInputStream("conf/yarn-site.xml"));
    conf.set(YarnConfiguration.NM_LOCAL_DIRS, localDirs);
    conf.setBoolean(Setting.REQUIRE_MOUNT.key, requireMount);
    Path site = home.resolve("site.xml");
    try (OutputStream out = Files.newOutputStream(site)) {
      conf.writeXml(out);
    }
    return Main.commandLine()
        .setOut(new PrintWriter(printed, true))
        .execute("check", "--site", site.toString());
  }
}
