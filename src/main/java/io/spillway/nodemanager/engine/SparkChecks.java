package io.spillway.nodemanager.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import io.spillway.fetch.SparkChunks;
import io.spillway.nodemanager.support.Fields;
import io.spillway.reflect.Reflect;
import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.Collections;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes Spark's shuffle service check the files that it serves. No setting names its resolver,
 * which finds each block, so the resolver is swapped for one of a subclass that shares all of its
 * state.
 */
final class SparkChecks {
  private final ServedFiles files;

  /** The cache's entries whose files were whole when they had been read. */
  private final Set<Object> wholeIndexes =
      Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  SparkChecks(ServedFiles files) {
    this.files = files;
  }

  void addTo(Object service) throws ReflectiveOperationException {
    Object handler = Reflect.field(service, "blockHandler");
    Object stock = Reflect.field(handler, "blockManager");
    if (CheckedResolver.isOne(stock)) {
      // By this Spillway's predecessor, before a manifest reloaded it.
      return;
    }
    Object checked = CheckedResolver.standInFor(stock, this::checkBlock);
    Field indexes = Fields.of(stock.getClass(), "shuffleIndexCache");
    indexes.set(checked, checkingIndexes(indexes.getType(), indexes.get(stock)));
    Reflect.set(handler, "blockManager", checked);
  }

  private void checkBlock(@Nullable Object buffer) {
    File file = buffer == null ? null : SparkChunks.fileOf(buffer);
    if (file != null) {
      files.check(file);
    }
  }

  /** The cache's key is the index's path. An index and its data can lie on different volumes. */
  private Object checkingIndexes(Class<?> cacheType, Object cache) {
    return java.lang.reflect.Proxy.newProxyInstance(
        cacheType.getClassLoader(),
        new Class<?>[] {cacheType},
        (proxy, method, arguments) -> {
          try {
            Object result = method.invoke(cache, arguments);
            if (method.getName().equals("get") && !wholeIndexes.contains(result)) {
              files.check(new File(arguments[0].toString()));
              wholeIndexes.add(result);
            }
            return result;
          } catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
          }
        });
  }
}
