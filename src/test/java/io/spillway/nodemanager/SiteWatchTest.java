package io.spillway.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.metrics.Metrics;
import io.spillway.settings.Setting;
import io.spillway.settings.Settings;
import io.spillway.volume.WholeFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SiteWatchTest {
  @Test
  void emptyingASettingTakesEffectAfterHadoopHasReadItsFilesAgain(@TempDir Path home)
      throws Exception {
    Path site = home.resolve("yarn-site.xml");
    Supplier<Configuration> files =
        () -> {
          Configuration conf = new Configuration(false);
          conf.addResource(new org.apache.hadoop.fs.Path(site.toUri()));
          return conf;
        };
    write(site, "");
    Configuration started = files.get();
    List<Settings> applied = new ArrayList<>();
    SiteWatch watch = new SiteWatch(site, started, files, applied::add, new Metrics());

    write(site, "/flash");
    // As the first job does, by loading JobConf.
    started.reloadConfiguration();
    assertThat(started.get(Setting.DRAIN_DIRS.key)).isEqualTo("/flash");
    watch.round();
    write(site, "");
    watch.round();

    assertThat(applied)
        .extracting(each -> each.localDirs.get(0).draining)
        .containsExactly(true, false);
  }

  private static void write(Path site, String drained) throws IOException {
    Configuration conf = new Configuration(false);
    conf.set(YarnConfiguration.NM_LOCAL_DIRS, "/flash,/hdd");
    conf.set(Setting.FLASH_DIRS.key, "/flash");
    conf.set(Setting.DRAIN_DIRS.key, drained);
    ByteArrayOutputStream xml = new ByteArrayOutputStream();
    conf.writeXml(xml);
    WholeFile.write(site, xml.toByteArray(), "rw-r--r--");
  }
}
