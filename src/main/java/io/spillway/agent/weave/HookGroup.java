package io.spillway.agent.weave;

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
public final class HookGroup {
  final Fault mismatch;
  private final Map<String, List<Hook>> hooksByClass = new LinkedHashMap<>();

  /** Each class before and after its trial, until it is loaded. */
  private final Map<String, byte[][]> tried = new ConcurrentHashMap<>();

  /** Takes what is counted when a class loader's classes do not match. */
  public HookGroup(Fault mismatch) {
    this.mismatch = mismatch;
  }

  /** Adds the hooks of one class, which is named with slashes. */
  public HookGroup hook(String className, Hook... hooks) {
    hooksByClass.put(className, Arrays.asList(hooks));
    return this;
  }

  Set<String> classes() {
    return hooksByClass.keySet();
  }

  byte[] weave(String className, byte[] original) throws MismatchException {
    byte[][] earlier = tried.remove(className);
    if (earlier != null && Arrays.equals(earlier[0], original)) {
      return earlier[1];
    }
    return Weaver.weave(original, requireNonNull(hooksByClass.get(className)));
  }

  /**
   * Tries every required hook on the loader's class files, without loading any of the classes.
   *
   * @param jar where one of them was found. It is looked in first, since asking a loader for a
   *     resource makes it open every module of the JDK.
   */
  void tryOn(ClassLoader loader, @Nullable File jar) throws IOException, MismatchException {
    try (ZipFile near = jar == null ? null : new ZipFile(jar)) {
      for (String className : classes()) {
        tryOn(className, loader, near);
      }
    } catch (MismatchException e) {
      tried.clear();
      throw e;
    }
  }

  private void tryOn(String className, ClassLoader loader, @Nullable ZipFile near)
      throws IOException, MismatchException {
    boolean needed = false;
    boolean optional = true;
    for (Hook hook : requireNonNull(hooksByClass.get(className))) {
      needed |= hook.needsItsClass();
      optional &= hook.isOptional();
    }
    byte[] original = optional ? null : read(className + ".class", loader, near);
    if (original != null) {
      tried.put(className, new byte[][] {original, weave(className, original)});
    } else if (needed) {
      throw new MismatchException(className + ".class is missing");
    }
  }

  private static byte @Nullable [] read(String name, ClassLoader loader, @Nullable ZipFile near)
      throws IOException {
    ZipEntry entry = near == null ? null : near.getEntry(name);
    try (InputStream in =
        near != null && entry != null
            ? near.getInputStream(entry)
            : loader.getResourceAsStream(name)) {
      if (in == null) {
        return null;
      }
      ByteArrayOutputStream bytes = new ByteArrayOutputStream(in.available());
      byte[] buffer = new byte[8 << 10];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        bytes.write(buffer, 0, count);
      }
      return bytes.toByteArray();
    }
  }
}
