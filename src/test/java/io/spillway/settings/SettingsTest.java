package io.spillway.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.metrics.Metrics;
import io.spillway.placement.Ceiling;
import io.spillway.placement.Ledger;
import io.spillway.placement.Reading;
import io.spillway.placement.Traffic;
import io.spillway.placement.UserLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class SettingsTest {
  private static final String CHECKER = "yarn.nodemanager.disk-health-checker.";
  private final Configuration conf = new Configuration(false);

  @BeforeEach
  void listDirs() {
    conf.set(YarnConfiguration.NM_LOCAL_DIRS, "/d1/yarn,/nvme/yarn,/d2/yarn");
    conf.set(Setting.FLASH_DIRS.key, "/nvme/yarn");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "file:///nvme/yarn",
        "\n  /nvme/yarn/ ,\n",
        "${drive}/yarn",
        "/nvme//yarn",
        "/nvme/./yarn",
        "/nvme/yarn\n/nvme/yarn"
      })
  void readsAFlashDirAsPeopleWriteIt(String spelling) {
    conf.set("drive", "/nvme");
    conf.set(YarnConfiguration.NM_LOCAL_DIRS, " /d1/yarn/,\n file:///nvme/yarn ,\n/d2/yarn,");
    conf.set(Setting.FLASH_DIRS.key, spelling);

    Settings settings = new Settings(conf);

    assertThat(settings.flashVolumes()).isEqualTo(0b010);
    assertThat(settings.localDirs)
        .extracting(dir -> dir.path)
        .containsExactly("/d1/yarn", "/nvme/yarn", "/d2/yarn");
  }

  @Test
  void seesThroughASymbolicLink(@TempDir Path home) throws IOException {
    Path real = Files.createDirectory(home.resolve("real"));
    Path link = Files.createSymbolicLink(home.resolve("link"), real);
    conf.set(YarnConfiguration.NM_LOCAL_DIRS, "/d1/yarn," + link + "/yarn");
    conf.set(Setting.FLASH_DIRS.key, real + "/yarn");

    assertThat(new Settings(conf).flashVolumes()).isEqualTo(0b10);
  }

  @ParameterizedTest
  @CsvSource({
    "'', '', '', 880",
    "' 80 % ', '', '', 800",
    "500G, '', '', 500",
    "2t, '', '', 880",
    "'', max-disk-utilization-per-disk-percentage, 70, 680",
    "'', max-disk-utilization-per-disk-percentage, 100, 950",
    "'', disk-utilization-watermark-low-per-disk-percentage, 60, 580",
    "'', min-free-space-per-disk-mb, 307200, 680",
    "'', disk-utilization-threshold.enabled, false, 950"
  })
  void theCeilingOfA1000GibDriveStaysUnderTheHealthChecker(
      String ceiling, String checkerKey, String checkerValue, long expectedGib) {
    conf.set(Setting.CEILING.key, ceiling);
    conf.set(CHECKER + checkerKey, checkerValue);
    Ceiling flash = new Settings(conf).localDirs.get(1).ceiling;
    Ledger ledger = new Ledger(Arrays.asList(flash), 1, new Metrics(), () -> 0);
    ledger.endProbe(0, Reading.of(1, 1000L << 30, 1000L << 30, Traffic.UNKNOWN));

    assertThat(Math.round(ledger.status().get(0).ceilingBytes / (double) (1 << 30)))
        .isEqualTo(expectedGib);
  }

  @ParameterizedTest
  @CsvSource({
    "flash-dirs, /nvme1/yarn, /nvme1/yarn is not in yarn.nodemanager.local-dirs. Add it there",
    "flash-dirs, hdfs://host/yarn, Write it like",
    "user-weights, ann, Write it like ann=2",
    "user-weights, ann=-1, Write it like ann=2",
    "user-weights, ann=NaN, Write it like ann=2",
    "user-weights, 'ann=1,ann=2', ann is listed twice",
    "user-caps, ann=50, Write it like ann=500g",
    "user-caps, ann=120%, Write it like ann=500g",
    "user-caps, =5g, Write it like ann=500g",
    "ceiling, 120%, 120% is not between 0% and 100%",
    "ceiling, NaN%, is not between",
    "ceiling, 92%, max-disk-utilization-per-disk-percentage (90.0)",
    "ceiling, 80, Write a percentage like 80%",
    "ceiling, lots, Write it like 80% or 500g",
    "ceiling, -5g, less than 1m",
    "require-mount, nope, Write true or false",
    "write-budget, 3dwpd, Write a number",
    "write-budget, -1, Write a number"
  })
  void namesTheSettingAndTheRemedy(String name, String value, String message) {
    conf.set(Setting.PREFIX + name, value);

    assertThatThrownBy(() -> new Settings(conf))
        .isInstanceOf(SettingsException.class)
        .hasMessageStartingWith(Setting.PREFIX + name + ": ")
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({
    "local-dirs, '[DISK]/d1/yarn,/nvme/yarn', [DISK]",
    "local-dirs, '/d1/yarn, [ssd]file:///nvme/yarn', [ssd]",
    "spillway.flash-dirs, [SSD]/nvme/yarn, [SSD]",
    "spillway.drain-dirs, [Ram_Disk] /nvme/yarn, [Ram_Disk]"
  })
  void aStorageTypeIsOneProblemThatNamesThePrefix(String name, String value, String prefix) {
    conf.set("yarn.nodemanager." + name, value);
    List<String> problems = new ArrayList<>();

    Settings.asFarAsValid(conf, problems);

    assertThat(problems)
        .singleElement()
        .asString()
        .startsWith("yarn.nodemanager." + name + ": ")
        .contains("begins with " + prefix + ", but YARN takes no such prefix");
  }

  @Test
  void adviceDoesNotAddTheServiceAgainUnderASecondName() {
    conf.set(YarnConfiguration.NM_AUX_SERVICES, "mapreduce_shuffle, flash");
    conf.set(YarnConfiguration.NM_AUX_SERVICES + ".flash.class", "io.spillway.SpillwayService");

    assertThat(Wiring.linesToSet(conf))
        .containsEntry(YarnConfiguration.NM_AUX_SERVICES, "mapreduce_shuffle,flash");
  }

  @Test
  void servesEveryUserUnlessSomeAreListed() {
    assertThat(new Settings(conf).serves("ann")).isTrue();
    conf.set(Setting.USERS.key, " etl,\n hive ");
    assertThat(new Settings(conf).serves("hive")).isTrue();
    assertThat(new Settings(conf).serves("ann")).isFalse();
  }

  @Test
  void refusesEitherHalfWithoutTheOther() {
    assertThatThrownBy(() -> Wiring.requireListener(conf))
        .hasMessageContaining("SpillwayListener is missing");
    assertThatThrownBy(() -> Wiring.requireService(conf))
        .hasMessageContaining("Add spillway there");
  }

  @Test
  void noticesAMisspelledSetting() {
    conf.set(Setting.PREFIX + "flash-dir", "/nvme/yarn");

    assertThat(Settings.unknownKeys(conf)).containsExactly(Setting.PREFIX + "flash-dir");
  }

  @Test
  void readsWeightsAndCapsAsPeopleWriteThem() {
    conf.set(Setting.USER_WEIGHTS.key, " etl = 2.5,\n eve=0, *=0.5 ,");
    conf.set(Setting.USER_CAPS.key, "ann=2G\nbob = 25 %, cy=0");

    UserLimits limits = new Settings(conf).userLimits;

    assertThat(Stream.of("etl", "ann").map(limits::weightOf)).containsExactly(2.5, 0.5);
    assertThat(Stream.of("ann", "bob", "cy", "eve", "etl").map(user -> limits.capOf(user, 1000)))
        .containsExactly(2L << 30, 250L, 0L, 0L, Long.MAX_VALUE);
  }

  @Test
  void aNodeWithOnlyFlashSteersNothingAndCannotBeDrained() {
    conf.set(Setting.FLASH_DIRS.key, "/d1/yarn,/nvme/yarn,/d2/yarn");
    assertThat(new Settings(conf).isAllFlash()).isTrue();
    assertThat(new Settings(conf).flashVolumes()).isZero();

    conf.set(Setting.DRAIN_DIRS.key, "/nvme/yarn");
    assertThatThrownBy(() -> new Settings(conf)).hasMessageContaining("no hard disk to drain to");
  }
}
