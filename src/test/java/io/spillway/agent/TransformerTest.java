package io.spillway.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import io.spillway.testing.LocalService;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TransformerTest {
  @Test
  void aSparkThatLacksOneHookedClassGetsNoHookAndIsCountedOnce(@TempDir Path home)
      throws Exception {
    // The test classpath has spark-core without spark-network-shuffle.
    ClassLoader loader = getClass().getClassLoader();
    String name = "org/apache/spark/storage/DiskBlockManager";
    byte[] original = Resources.toByteArray(loader.getResource(name + ".class"));
    assertThat(SparkEngine.engine().weave(name, original)).isNotNull();
    try (LocalService service = new LocalService(home, home, 1, "100m")) {
      Client client = new AgentParts(service).agent().client;
      Transformer transformer = new Transformer(Arrays.asList(SparkEngine.engine()), client);

      assertThat(transformer.transform(loader, name, null, null, original)).isNull();
      assertThat(transformer.transform(loader, name, null, null, original)).isNull();

      client.ask(new Message(Message.Verb.PLACE, Kind.SPILL, 0, 1, 0, 0, -1));
      assertThat(service.metric("SparkMismatchFaults")).isOne();
      assertThat(service.metric("HooksFailed")).isOne();
    }
  }

  @Test
  void aClassWithoutTheHookedCallIsAMismatch() throws IOException {
    byte[] other = Resources.toByteArray(Resources.getResource("org/apache/hadoop/fs/Path.class"));

    assertThat(SparkEngine.engine().weave("org/apache/spark/storage/DiskStore", other)).isNull();
  }
}
