package io.spillway.sizing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import io.spillway.testing.Cli;
import io.spillway.testing.Processes;
import io.spillway.text.Format;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The report as Chromium lays it out. */
@Timeout(120)
@Tag("slow")
final class PageIT {
  private static final String HOSTILE_NAME = "<img src=x onerror=alert(1)>&\"";

  @Test
  void thePageDrawsItsChartsFitsAPhoneAndKeepsANodesNameAsText(@TempDir Path home)
      throws Exception {
    Processes.assumeInstalled("chromium");
    ModelledHistory.write(home.resolve("histories"), HOSTILE_NAME, 1, 3);
    JsonNode sizing =
        new ObjectMapper()
            .readTree(
                Cli.run(
                    0,
                    "report",
                    home.resolve("histories"),
                    "--json",
                    "-o",
                    home.resolve("page.html"),
                    "--node-price",
                    9000,
                    "--hdd-price",
                    250,
                    "--flash-price-per-tb",
                    150));
    Files.copy(Paths.get("src/test/resources/measure-page.html"), home.resolve("measure.html"));

    List<Object> command =
        Lists.newArrayList(
            "chromium",
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--allow-file-access-from-files",
            "--user-data-dir=" + home.resolve("profile"));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox");
    }
    Collections.addAll(command, "--dump-dom", home.resolve("measure.html").toUri());
    Matcher printed =
        Pattern.compile("<pre id=\"facts\">([^<]+)</pre>")
            .matcher(Processes.run(command.toArray()));

    assertThat(printed.find()).isTrue();
    JsonNode widths = new ObjectMapper().readTree(URLDecoder.decode(printed.group(1), "UTF-8"));
    assertThat(widths).hasSize(2);
    for (JsonNode page : widths) {
      assertThat(page.get("text").asText())
          .contains(
              HOSTILE_NAME,
              "Cost per unit of work",
              Format.bytes(sizing.at("/recommendedDrive/bytes").asDouble()))
          .doesNotContain("NaN", "Infinity", "null");
      assertThat(page.get("foreignElements").asInt()).isZero();
      assertThat(page.get("overflows").asBoolean()).isFalse();
      assertThat(page.get("clippedLabels")).isEmpty();
      assertThat(page.get("drawnLines").asInt()).isEqualTo(4);
      assertThat(page.get("drawnBars").asInt()).isEqualTo(sizing.get("drives").size() + 2);
    }
  }
}
