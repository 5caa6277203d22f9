package io.spillway.nodemanager.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ShuffleReadsTest {
  @Test
  void seesAnOutputOnlyWhileThisProcessHasItOpen(@TempDir Path home) throws IOException {
    Path dir = Files.createDirectories(home.resolve("appcache/application_1_0007/output/attempt"));
    try (OutputStream open = Files.newOutputStream(dir.resolve("file.out"))) {
      assertThat(ShuffleReads.applications()).containsExactly("application_1_0007");
    }
    assertThat(ShuffleReads.applications()).isEmpty();
  }
}
