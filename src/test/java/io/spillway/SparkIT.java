package io.spillway;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.spillway.jobs.SparkRun;
import io.spillway.testing.EngineJars;
import io.spillway.testing.FileWatch;
import io.spillway.testing.Flash;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Spark with the agent on a real small drive, in local mode. */
@Timeout(300)
final class SparkIT {
  private static final String THIS_JAVA = System.getProperty("java.home");
  private static List<String> stock;

  @TempDir Path home;

  @BeforeAll
  static void runStock(@TempDir Path home) throws Exception {
    stock = SparkRun.stockResults(home);
  }

  @ParameterizedTest
  @EnumSource
  void everyWriterGivesStocksRowsAndLeavesNothing(Flash flash) throws Exception {
    runEveryWriter(EngineJars.spark4(), flash, flash == Flash.FILLED_BY_ANOTHER_PROCESS, THIS_JAVA);
  }

  @Tag("slow")
  @ParameterizedTest(name = "flash {0}, compressed and encrypted {1}, Java {2}")
  @CsvSource({
    "ROOMY, true, 17",
    "FILLING, true, 17",
    "FILLED_BY_ANOTHER_PROCESS, true, 11",
    "FILLED_BY_ANOTHER_PROCESS, false, 8"
  })
  void asDoThoseOfSpark3(Flash flash, boolean coded, int java) throws Exception {
    runEveryWriter(EngineJars.spark3(), flash, coded, Processes.javaHome(java));
  }

  private void runEveryWriter(Path jars, Flash flash, boolean coded, String javaHome)
      throws Exception {
    try (SmallDrive drive = new SmallDrive(home, flash.megabytes);
        LocalService service = new LocalService(home, drive.root, 2, "");
        Signals signals = flash.signals(home, drive)) {
      Set<Path> heldOnFlash = new TreeSet<>();
      Set<Path> heldOnHdds = new TreeSet<>();
      signals.on(
          "holding",
          () -> {
            heldOnFlash.addAll(service.filesOn(0));
            heldOnHdds.addAll(service.filesOn(1, 2));
          });
      signals.on(
          "removed",
          () -> Processes.await("space to come back", () -> blocksOn(service).isEmpty()));

      SparkRun run = SparkRun.local(service, javaHome, jars, true, coded, signals);

      assertThat(run.results()).isEqualTo(stock);
      assertThat(run.output).doesNotContain("Lost task");
      assertThat(service.filesOn(0, 1, 2)).isEmpty();
      assertThat(service.metric("HooksFailed")).isZero();
      if (flash == Flash.ROOMY) {
        assertThat(heldOnFlash).filteredOn(file -> file.toString().contains(".data")).hasSize(8);
        assertThat(heldOnFlash).filteredOn(file -> file.toString().contains(".index")).hasSize(8);
        assertThat(heldOnHdds).noneMatch(file -> file.toString().matches(".*\\.(data|index).*"));
        assertThat(service.metric("SpilledBytes")).isZero();
        assertThat(service.metric("FlashCacheBytes")).isPositive();
        assertThat(service.metric("FlashPartitionAllocations")).isEqualTo(80);
      } else {
        assertThat(service.metric("RescuedFiles")).isPositive();
      }
    }
  }

  static Stream<Arguments> olderSparks() {
    List<String> versions = Lists.newArrayList("2.11:2.4.8", "2.12:3.1.3");
    if (Boolean.getBoolean("spillway.matrix")) {
      Collections.addAll(
          versions,
          "2.12:2.4.8",
          "2.12:3.0.3",
          "2.12:3.2.4",
          "2.12:3.3.4",
          "2.12:3.4.4",
          "2.13:4.0.1");
    }
    return versions.stream()
        .flatMap(version ->
            Stream.of(Arguments.of(version, Flash.ROOMY), Arguments.of(version, Flash.FILLING)));
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("olderSparks")
  void soDoTheWritersOfOlderSparks(String version, Flash flash) throws Exception {
    String javaHome = Processes.javaHome(version.contains(":4.") ? 17 : 8);
    runEveryWriter(EngineJars.sparkCore(version), flash, false, javaHome);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4})
  void filesLostInMidTaskCostRetriesAndNoRows(int version) throws Exception {
    Path jars = version == 3 ? EngineJars.spark3() : EngineJars.spark4();
    try (SmallDrive drive = new SmallDrive(home, 256);
        LocalService service = new LocalService(home, drive.root, 2, "");
        Signals signals = new Signals(home)) {
      signals.on(
          "writing",
          () -> {
            for (Path file : service.filesOn(0)) {
              Files.delete(file);
            }
          });

      SparkRun run = SparkRun.local(service, EngineJars.javaFor(jars), jars, true, false, signals);

      assertThat(run.results()).isEqualTo(stock);
      assertThat(run.output).containsPattern("Lost task.*Partition file .* was lost");
      assertThat(service.metric("HooksFailed")).isZero();
    }
  }

  @Test
  void onANodeWithoutFlashEveryFileIsCountedWhereSparkPutsIt() throws Exception {
    try (LocalService service = new LocalService(home, null, 2, "");
        Signals signals = new Signals(home);
        FileWatch disks = new FileWatch(home)) {

      SparkRun run = SparkRun.local(service, THIS_JAVA, EngineJars.spark4(), true, false, signals);

      assertThat(run.results()).isEqualTo(stock);
      assertThat(disks.bytesOf("/spillway-v")).isZero();
      assertThat(service.metric("FlashAllocatedBytes") + service.metric("SpilledBytes")).isZero();
      assertThat(service.metric("ObservedBytes"))
          .isGreaterThan(disks.bytesOf("/shuffle_.*\\.data$"));
      assertThat(service.metric("HooksFailed")).isZero();
    }
  }

  private static List<Path> blocksOn(LocalService service) {
    return service.filesOn(0, 1, 2).stream()
        .filter(file -> file.toString().contains("blockmgr-"))
        .collect(toList());
  }
}
