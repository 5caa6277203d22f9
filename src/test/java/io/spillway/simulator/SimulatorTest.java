package io.spillway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class SimulatorTest {
  @ParameterizedTest
  @ValueSource(longs = {201, 202})
  void thePolicySavesMostOfWhatCouldBeSaved(long seed) {
    double[] shares = Simulator.shares(ModelledNode.trace(seed), ModelledNode.FLASH_BYTES);

    assertThat(shares[0]).isLessThanOrEqualTo(1);
    assertThat(shares[1]).isBetween(0.85, 1.0);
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
