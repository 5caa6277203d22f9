package io.spillway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ReportTest {
  private final StringWriter printed = new StringWriter();
  @TempDir Path home;

  @ParameterizedTest
  @CsvSource({
    "--scale 0, 2, --scale must be between 0.01 and",
    "--scale NaN, 2, --scale must be between",
    "--drive-gb 1.6TB, 2, --drive-gb",
    "--node-price 1, 2, Missing required argument",
    "--scale 2 --node-price 1 --hdd-price 1 --flash-price-per-tb 1, 2, --planned-node-price too",
    "nowhere, 1, nowhere does not exist",
    "conf, 1, No history was found in [conf]",
    "pom.xml, 1, pom.xml is not a Spillway history"
  })
  void badInputIsNamedAndWritesNoPage(String arguments, int exitCode, String message) {
    List<String> words = Lists.newArrayList("report", "-o", home.resolve("page.html").toString());
    words.addAll(Splitter.on(' ').splitToList(arguments));

    assertThat(
            Main.commandLine()
                .setErr(new PrintWriter(printed, true))
                .execute(words.toArray(new String[0])))
        .isEqualTo(exitCode);

    assertThat(printed.toString()).contains(message);
    assertThat(home).isEmptyDirectory();
  }
}
