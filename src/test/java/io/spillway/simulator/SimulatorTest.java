package io.spillway.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SimulatorTest {
  @ParameterizedTest(name = "seed {0} on {1} GB")
  @CsvSource({"201, 800", "202, 3200", "203, 6400"})
  void thePolicySavesMostOfWhatCouldBeSavedAndIsFairToSmallJobs(long seed, long gigabytes) {
    List<TracedFile> trace = ModelledNode.trace(seed);
    long drive = gigabytes * 1_000_000_000;
    Outcome outcome = Replay.of(trace, drive);

    double bound = Yardsticks.clairvoyantBound(trace, Simulator.ceilingOf(drive));

    assertThat(outcome.savedSeconds() / bound).isBetween(0.85, 1.0);
    assertThat(outcome.earlyBytes).isZero();
    assertThat(outcome.smallJobsShare()).isGreaterThan(0.95);
  }

  /** Windows are left out, since a seek takes as long at any scale and so makes them weigh more. */
  @Test
  void aThousandthOfTheBytesGetsTheSameShareOfAThousandthOfTheDrive() {
    List<TracedFile> trace = ModelledNode.inOneSegment(ModelledNode.trace(204));
    long drive = ModelledNode.FLASH_BYTES / 2;
    double share = Replay.of(trace, drive).flashShare();

    assertThat(Replay.of(ModelledNode.shrink(trace, 1000), drive / 1000).flashShare())
        .isCloseTo(share, within(0.05));
  }

  @Test
  void takesOneNodesPartOfEachShuffleOfSwims() {
    List<TracedFile> trace =
        ModelledNode.swim(
            Arrays.asList("job0\t5\t5\t9\t0\t9", "job1\t60\t55\t1\t5000000000000\t1\r", ""), 100);

    assertThat(trace).allMatch(file -> file.createdAt >= 60);
    assertThat(
            trace.stream().filter(TracedFile::isOutput).mapToDouble(file -> file.bytes / 1e9).sum())
        .isBetween(45.0, 55.0);
  }

  @Test
  void readsFilesBackFromALog() {
    String container = " container_1_0001_01_000002 ";
    List<TracedFile> files =
        RecordedTrace.read(
            Stream.of(
                "DEBUG trace: trace-v1 1000" + container + "PLACE SPILL 1 0 90",
                "INFO something else",
                "DEBUG trace: trace-v1 2000" + container + "RELEASE SPILL 1 100 1",
                "DEBUG trace: trace-v1 3000" + container + "PLACE OUTPUT 2 0 100",
                "DEBUG trace: trace-v1 4000" + container + "RELEASE OUTPUT 2 100 1",
                "DEBUG trace: trace-v1 5000" + container + "FREED SPILL 0 0 100",
                "DEBUG trace: trace-v1 9000 application_1_0001 END"));

    assertThat(files).extracting(file -> file.deletedAt).containsExactly(5.0, 9.0);
    assertThat(files).extracting(file -> file.bytes).containsOnly(100L);
  }
}
