package io.spillway.agent;

import static java.util.Objects.requireNonNull;

import io.spillway.protocol.Fault;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Hooks that depend on each other, so that a class loader gets all of them or none. */
final class Engine {
  final Fault mismatch;
  private final Map<String, List<Hook>> hooksByClass = new LinkedHashMap<>();

  Engine(Fault mismatch) {
    this.mismatch = mismatch;
  }

  Engine hook(String className, Hook... hooks) {
    hooksByClass.put(className, Arrays.asList(hooks));
    return this;
  }

  Set<String> classes() {
    return hooksByClass.keySet();
  }

  byte @Nullable [] weave(String className, byte[] original) {
    return Weaver.weave(original, requireNonNull(hooksByClass.get(className)));
  }

  /** Tries every hook on the loader's class files, without loading any of the classes. */
  boolean fits(ClassLoader loader) throws IOException {
    for (String className : classes()) {
      if (!isRequired(className)) {
        continue;
      }
      try (InputStream in = loader.getResourceAsStream(className + ".class")) {
        if (in == null || weave(className, readAll(in)) == null) {
          return false;
        }
      }
    }
    return true;
  }

  private boolean isRequired(String className) {
    for (Hook hook : requireNonNull(hooksByClass.get(className))) {
      if (hook.isRequired()) {
        return true;
      }
    }
    return false;
  }

  private static byte[] readAll(InputStream in) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    byte[] buffer = new byte[16 << 10];
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      bytes.write(buffer, 0, count);
    }
    return bytes.toByteArray();
  }
}
