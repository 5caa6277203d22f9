package io.spillway.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class DemoIT {
  @Test
  void overflowsItsSizeCeilingWithoutPassingIt(@TempDir Path home) throws Exception {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();

    assertThat(Demo.run(home, new PrintStream(printed, true, "UTF-8"))).isTrue();

    String text = printed.toString("UTF-8");
    assertThat(text)
        .contains(
            "map 100% reduce 100%", "SpilledBytes", "FlashAllocatedBytes", "Recommended drive");
    Matcher peak = Pattern.compile("Flash held (\\d+) MB").matcher(text);
    assertThat(peak.find()).isTrue();
    assertThat(Integer.parseInt(peak.group(1)))
        .isBetween(Demo.CEILING_MEGABYTES / 2, Demo.CEILING_MEGABYTES);
  }
}
