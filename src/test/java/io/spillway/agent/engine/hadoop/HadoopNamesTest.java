package io.spillway.agent.engine.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.protocol.Kind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class HadoopNamesTest {
  @ParameterizedTest
  @CsvSource({
    "attempt_17_0001_m_000003_0_spill_2.out, SPILL",
    "attempt_17_0001_m_000003_0_spill_2.out.index, INDEX",
    ".attempt_17_0001_m_000003_0_spill_2.out.crc, INDEX",
    "output/attempt_17_0001_m_000003_0/file.out, OUTPUT",
    "output/attempt_17_0001_r_000003_0/map_7.out.merged, FETCH",
    "output/attempt_17_0001_r_000003_0/map_7.out3, FETCH",
    "attempt_17_0001_r_000003_0/intermediate.2, SPILL",
    "output/attempt_17_0001_1_00_000000_0_10002_3/file.out, SPILL",
    "dag_1/output/attempt_17_0001_1_00_000000_0_10002/file.out, OUTPUT",
    "attempt_17_0001_1_01_000000_0_10004_src_1_spill_-1.out, FETCH",
    "attempt_17_0001_1_01_000000_0_10004_src_1_spill_-1.merged2, FETCH"
  })
  void tellsAnEnginesFileFromItsName(String name, Kind kind) {
    assertThat(HadoopNames.kindOf(name)).isEqualTo(kind);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "work",
        "mine/file.out",
        "my_spill_1.out",
        "table.index",
        "attempt_17_0001_m_000003_0/.crc",
        // The dir that S3A's staging committers list when they commit.
        "s3a/job_17_0001/_temporary/0/_temporary/attempt_17_0001_m_000003_0/part-m-00003"
      })
  void leavesEveryOtherFileAlone(String name) {
    assertThat(HadoopNames.kindOf(name)).isNull();
  }
}
