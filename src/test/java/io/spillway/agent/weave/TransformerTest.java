package io.spillway.agent.weave;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import com.google.common.io.Resources;
import io.spillway.agent.AgentParts;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TransformerTest {
  private final ClassLoader loader = getClass().getClassLoader();
  private LocalService service;
  private AgentParts parts;
  private Transformer transformer;

  @BeforeEach
  void start(@TempDir Path home) throws IOException {
    service = new LocalService(home, home, 1, "100m");
    parts = new AgentParts(service);
    transformer = parts.agent.transformerFor(parts.engines);
  }

  @AfterEach
  void stop() throws IOException {
    service.close();
  }

  @Test
  void aSparkThatLacksOneHookedClassGetsNoHookAndIsCountedOnce() throws Exception {
    // The test classpath has spark-core without Spark's network jars.
    String name = "org/apache/spark/storage/DiskBlockManager";

    assertThat(transformer.transform(loader, name, null, null, bytesOf(name))).isNull();
    assertThat(transformer.transform(loader, name, null, null, bytesOf(name))).isNull();

    Processes.await("the fault", () -> service.metric("SparkMismatchFaults") > 0);
    parts.open(parts.spill(0), false).close();
    assertThat(service.metric("HooksFailed")).isOne();
    assertThat(parts.log()).containsOnlyOnce("FileSegmentManagedBuffer.class is missing");
  }

  @Test
  void theLogNamesTheClassAndTheHookThatDidNotMatch() throws IOException {
    String name = "org/apache/hadoop/fs/FileUtil";
    assertThat(transformer.transform(loader, name, null, null, bytesOf(name))).isNotNull();

    byte[] other = bytesOf("org/apache/hadoop/fs/Path");
    assertThat(transformer.transform(loader, name, null, null, other)).isNull();

    assertThat(parts.log())
        .contains("HADOOP_MISMATCH in " + name, "HadoopHooks.delete", "in deleteImpl");
  }

  @Test
  void theLogStopsGrowingHoweverMuchFails() throws Exception {
    for (int hook = 0; hook < 1000; hook++) {
      Guard.failed(new IllegalStateException(Strings.repeat("x", 100_000)), "hook" + hook);
    }

    assertThat(parts.log().length()).isBetween(8_000, 300_000);
    Processes.await("every fault", () -> service.metric("HookThrewFaults") == 1000);
  }

  private byte[] bytesOf(String name) throws IOException {
    return Resources.toByteArray(loader.getResource(name + ".class"));
  }
}
