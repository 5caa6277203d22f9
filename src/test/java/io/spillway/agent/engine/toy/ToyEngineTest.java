package io.spillway.agent.engine.toy;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import io.spillway.agent.AgentParts;
import io.spillway.agent.client.Diagnostics;
import io.spillway.agent.engine.Engine;
import io.spillway.agent.weave.Transformer;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongBiFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A new engine needs nothing outside its own package but a place in the list of engines. */
final class ToyEngineTest {
  private static final int MIB = 1 << 20;

  @TempDir Path home;
  private LocalService service;
  private AgentParts parts;
  private ToLongBiFunction<File, Integer> runtime;

  @BeforeEach
  @SuppressWarnings("unchecked")
  void loadItUnderAnAgent() throws Exception {
    service = new LocalService(home, home, 1, "4m");
    parts = new AgentParts(service, ImmutableMap.of(Diagnostics.DEBUG, "true"));
    List<Engine> engines = new ArrayList<>(parts.engines);
    engines.add(new ToyEngine(parts.agent.placer));
    Class<?> hooked = new HookingLoader().load(parts.agent.transformerFor(engines));
    runtime = (ToLongBiFunction<File, Integer>) hooked.getConstructor().newInstance();
  }

  @AfterEach
  void stop() throws IOException {
    service.close();
  }

  @Test
  void itsFilesArePlacedRescuedAndCounted() throws Exception {
    File small = parts.name("toy/small");
    File large = parts.name("toy/large");

    assertThat(runtime.applyAsLong(small, 1)).isEqualTo(MIB);
    assertThat(runtime.applyAsLong(large, 8)).isEqualTo(8 * MIB);

    assertThat(service.filesOn(0)).containsExactly(small.toPath().toRealPath());
    assertThat(service.filesOn(1)).containsExactly(large.toPath().toRealPath());
    Processes.await("the count", () -> service.metric("SpilledSpillBytes") == 8 * MIB);
    assertThat(service.metric("RescuedFiles")).isOne();
    assertThat(service.metric("FlashSpillAllocations")).isEqualTo(2);
    assertThat(parts.log()).contains("placed SPILL " + small, "rescued SPILL " + large);
  }

  @Test
  void aHookThatThrowsLeavesTheEngineAsItWasAndIsWrittenDownOnce() throws Exception {
    File file = parts.name("toy/bug");

    assertThat(runtime.applyAsLong(file, 1)).isEqualTo(MIB);
    assertThat(runtime.applyAsLong(file, 2)).isEqualTo(2 * MIB);

    assertThat(service.filesOn(0, 1)).containsExactly(file.toPath());
    assertThat(parts.log()).containsOnlyOnce("a bug in the hook").contains("ToyEngine.open");
    Processes.await("both faults", () -> service.metric("HookThrewFaults") == 2);
  }

  /** Does what the JVM does for an agent. */
  private static final class HookingLoader extends ClassLoader {
    HookingLoader() {
      super(ToyRuntime.class.getClassLoader());
    }

    Class<?> load(Transformer transformer) throws IOException {
      String name = ToyRuntime.class.getName().replace('.', '/');
      byte[] original = Resources.toByteArray(getResource(name + ".class"));
      byte[] hooked = transformer.transform(this, name, null, null, original);
      return defineClass(null, hooked, 0, hooked.length);
    }
  }
}
