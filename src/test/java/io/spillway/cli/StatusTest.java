package io.spillway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ObjectArrays;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs status against a web server that answers as a NodeManager with one flash dir. */
final class StatusTest {

  private final Map<String, Object> jmx = MockNodes.attributes();
  private MockNodes nodes;
  private String node;

  @BeforeEach
  void serve() throws IOException {
    jmx.put("VolumeUsable.1", 0);
    jmx.put("VolumeDraining.1", 1);
    nodes = new MockNodes();
    node = nodes.add(query -> jmx);
  }

  @AfterEach
  void stop() {
    nodes.close();
  }

  @Test
  void whatWasReadAheadIsShown() throws IOException {
    jmx.put("WindowServedBytes", 5_000_000);
    jmx.put("WindowWastedBytes", 2000);
    jmx.put("HddReadsSaved", 140);

    assertThat(status(0))
        .contains("5 MB served from windows, 2 kB in vain; 140 hard-disk reads saved");
    assertThat(json().at("/windowServedBytes").asLong()).isEqualTo(5_000_000);
  }

  @ParameterizedTest
  @CsvSource({
    "READY, 0, 1, drained",
    "FULL, 0, 1, drained",
    "READY, 2, 0, draining: 2 application(s) left",
    "READY, 0, 0, draining: being scanned",
    "READY, 0, , draining: being scanned",
    "FAILED, 0, 0, failed: not known to be drained",
    "ABSENT, 2, 0, absent: not known to be drained",
    "MISSING, 0, , missing: not known to be drained",
    "SILENT, 0, 1, silent: not known to be drained"
  })
  void aDirIsDrainedOnlyWhenItIsReadableAndTheNodeSaysSo(
      String health, int applications, Integer gauge, String state) throws IOException {
    jmx.put("tag.Health.1", health);
    jmx.put("VolumeApplications.1", applications);
    if (gauge != null) {
      jmx.put("VolumeDrained.1", gauge);
    }

    assertThat(status(0)).contains("/nvme  flash  " + state + "  ");
    assertThat(json().at("/dirs/0/drained").asText())
        .isEqualTo(String.valueOf(state.equals("drained")));
  }

  @Test
  void theJsonKeepsItsPublishedNamesForOverflow() throws IOException {
    jmx.put("SpilledBytes", 7);
    jmx.put("SpillsFlashFull", 3);
    jmx.put("MostSpilled", ImmutableList.of(ImmutableMap.of("spilledBytes", 5)));

    JsonNode status = json();

    assertThat(status.at("/spilledBytes").asInt()).isEqualTo(7);
    assertThat(status.at("/spillsByReason/FlashFull").asInt()).isEqualTo(3);
    assertThat(status.at("/mostSpilled/0/spilledBytes").asInt()).isEqualTo(5);
  }

  @Test
  void aMissingFigureIsNamedRatherThanShownAsZero() {
    jmx.remove("FlashPeakBytes");

    assertThat(status(3)).contains("its JMX has no FlashPeakBytes");
  }

  private JsonNode json() throws IOException {
    return new ObjectMapper().readTree(status(0, "--json"));
  }

  private String status(int exitCode, String... options) {
    return MockNodes.run(
        exitCode, ObjectArrays.concat(new String[] {"status", node}, options, String.class));
  }
}
