package io.spillway.agent;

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
final class Transformer implements ClassFileTransformer {
  private final Map<String, Engine> engineByClass = new HashMap<>();
  private final Map<ClassLoader, Map<Engine, Boolean>> verdicts = new WeakHashMap<>();
  private final Client client;

  Transformer(List<Engine> engines, Client client) {
    this.client = client;
    for (Engine engine : engines) {
      for (String className : engine.classes()) {
        engineByClass.put(className, engine);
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
    Engine engine = engineByClass.get(className);
    if (engine == null || className == null || loader == null || !fits(engine, loader, domain)) {
      return null;
    }
    byte[] hooked = engine.weave(className, original);
    if (hooked == null) {
      client.report(engine.mismatch);
    }
    return hooked;
  }

  // No lock is held while the loader is asked, since the loader's own locks are not ours to order.
  private boolean fits(Engine engine, ClassLoader loader, @Nullable ProtectionDomain domain) {
    Map<Engine, Boolean> known;
    synchronized (verdicts) {
      known = verdicts.get(loader);
      if (known == null) {
        known = new ConcurrentHashMap<>();
        verdicts.put(loader, known);
      }
    }
    Boolean verdict = known.get(engine);
    if (verdict != null) {
      return verdict;
    }
    boolean fits;
    try {
      // An isolated loader, such as a Flink plugin's, could not link the calls that hooks add.
      fits =
          Class.forName(Agent.class.getName(), false, loader) == Agent.class
              && engine.fits(loader, jarOf(domain));
    } catch (ClassNotFoundException | IOException | RuntimeException | LinkageError e) {
      fits = false;
    }
    if (known.putIfAbsent(engine, fits) == null && !fits) {
      client.report(engine.mismatch);
    }
    return fits;
  }

  private static @Nullable File jarOf(@Nullable ProtectionDomain domain) {
    CodeSource source = domain == null ? null : domain.getCodeSource();
    URL location = source == null ? null : source.getLocation();
    File file = location == null ? null : new File(location.getPath());
    return file != null && file.isFile() ? file : null;
  }
}
