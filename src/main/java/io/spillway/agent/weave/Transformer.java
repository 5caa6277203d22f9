package io.spillway.agent.weave;

import io.spillway.agent.client.Diagnostics;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Hooks classes as they load, by exact name. */
public final class Transformer implements ClassFileTransformer {
  private final Map<String, HookGroup> groupByClass = new HashMap<>();
  private final Map<ClassLoader, Map<HookGroup, Boolean>> verdicts = new WeakHashMap<>();
  private final Diagnostics diagnostics;

  public Transformer(List<HookGroup> groups, Diagnostics diagnostics) {
    this.diagnostics = diagnostics;
    for (HookGroup group : groups) {
      for (String className : group.classes()) {
        if (groupByClass.put(className, group) != null) {
          throw new IllegalArgumentException(className + " is in two groups of hooks");
        }
      }
    }
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String className,
      Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] original) {
    HookGroup group = groupByClass.get(className);
    if (group == null || className == null || loader == null || !fits(group, loader, domain)) {
      return null;
    }
    try {
      return group.weave(className, original);
    } catch (MismatchException | RuntimeException e) {
      diagnostics.fault(group.mismatch, className, e);
      return null;
    }
  }

  // No lock is held while the loader is asked, since the loader's own locks are not ours to order.
  private boolean fits(HookGroup group, ClassLoader loader, @Nullable ProtectionDomain domain) {
    Map<HookGroup, Boolean> known;
    synchronized (verdicts) {
      known = verdicts.get(loader);
      if (known == null) {
        known = new ConcurrentHashMap<>();
        verdicts.put(loader, known);
      }
    }
    Boolean verdict = known.get(group);
    if (verdict != null) {
      return verdict;
    }
    try {
      // An isolated loader, such as a Flink plugin's, could not link the calls that hooks add.
      if (Class.forName(Guard.class.getName(), false, loader) != Guard.class) {
        throw new MismatchException(loader + " has its own copy of the agent");
      }
      group.tryOn(loader, jarOf(domain));
      known.put(group, true);
      return true;
    } catch (MismatchException
        | ClassNotFoundException
        | IOException
        | RuntimeException
        | LinkageError e) {
      if (known.putIfAbsent(group, false) == null) {
        String first = group.classes().iterator().next();
        diagnostics.fault(group.mismatch, "the hooks that go with " + first, e);
      }
      return false;
    }
  }

  private static @Nullable File jarOf(@Nullable ProtectionDomain domain) {
    CodeSource source = domain == null ? null : domain.getCodeSource();
    URL location = source == null ? null : source.getLocation();
    File file = location == null ? null : new File(location.getPath());
    return file != null && file.isFile() ? file : null;
  }
}
