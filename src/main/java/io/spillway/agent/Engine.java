package io.spillway.agent;

import static java.util.Objects.requireNonNull;

import io.spillway.protocol.Fault;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Hooks that depend on each other, so that a class loader gets all of them or none. */
final class Engine {
  final Fault mismatch;
  private final Map<String, List<Hook>> hooksByClass = new LinkedHashMap<>();

  /** Each class before and after its trial, until it is loaded. */
  private final Map<String, byte[][]> tried = new ConcurrentHashMap<>();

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
    byte[][] earlier = tried.remove(className);
    if (earlier != null && Arrays.equals(earlier[0], original)) {
      return earlier[1];
    }
    return Weaver.weave(original, requireNonNull(hooksByClass.get(className)));
  }

  /**
   * Tries every hook on the loader's class files, without loading any of the classes.
   *
   * @param jar where one of them was found. It is looked in first, since asking a loader for a
   *     resource makes it open every module of the JDK.
   */
  boolean fits(ClassLoader loader, @Nullable File jar) throws IOException {
    try (ZipFile near = jar == null ? null : new ZipFile(jar)) {
      for (String className : classes()) {
        if (isRequired(className) && !tryOn(className, loader, near)) {
          tried.clear();
          return false;
        }
      }
    }
    return true;
  }

  private boolean tryOn(String className, ClassLoader loader, @Nullable ZipFile near)
      throws IOException {
    String name = className + ".class";
    ZipEntry entry = near == null ? null : near.getEntry(name);
    try (InputStream in =
        near != null && entry != null
            ? near.getInputStream(entry)
            : loader.getResourceAsStream(name)) {
      byte[] original = in == null ? null : readAll(in);
      byte[] hooked = original == null ? null : weave(className, original);
      if (hooked != null) {
        tried.put(className, new byte[][] {original, hooked});
      }
      return hooked != null;
    }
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
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(in.available());
    byte[] buffer = new byte[8 << 10];
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      bytes.write(buffer, 0, count);
    }
    return bytes.toByteArray();
  }
}
