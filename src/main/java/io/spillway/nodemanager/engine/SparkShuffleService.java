package io.spillway.nodemanager.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import io.spillway.nodemanager.support.Fields;
import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.service.CompositeService;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.AuxServices;
import org.jspecify.annotations.Nullable;

/**
 * Makes Spark's shuffle service check the files that it serves. It runs in this process, where
 * there is no agent, and often in a class loader of its own. No setting names its resolver, which
 * finds each block, so the resolver is swapped for one of a subclass that shares all of its state.
 */
public final class SparkShuffleService {
  private static final String SERVICE = "org.apache.spark.network.yarn.YarnShuffleService";

  private final Context context;
  private final ServedFiles files;
  private final Set<Object> seen = Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  public SparkShuffleService(Context context, ServedFiles files) {
    this.context = context;
    this.files = files;
  }

  /** Deals with each service once. A manifest can add one at any time. */
  public void guardNewServices() throws ReflectiveOperationException {
    for (Service part : ((CompositeService) context.getContainerManager()).getServices()) {
      if (part instanceof AuxServices) {
        Map<?, ?> services = (Map<?, ?>) Fields.of(AuxServices.class, "serviceMap").get(part);
        for (Object service : services.values().toArray()) {
          if (!((Service) service).isInState(Service.STATE.NOTINITED) && seen.add(service)) {
            guard(unwrapped(service));
          }
        }
      }
    }
  }

  private static Object unwrapped(Object service) throws ReflectiveOperationException {
    boolean wrapped = service.getClass().getName().endsWith("WithCustomClassLoader");
    return wrapped ? Fields.read(service, "wrapped") : service;
  }

  private void guard(Object service) throws ReflectiveOperationException {
    for (Class<?> type = service.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals(SERVICE)) {
        guardHandler(requireNonNull(Fields.of(type, "blockHandler").get(service)));
      }
    }
  }

  private void guardHandler(Object handler) throws ReflectiveOperationException {
    Object stock = Fields.read(handler, "blockManager");
    if (CheckedResolver.isOne(stock)) {
      // By this Spillway's predecessor, before a manifest reloaded it.
      return;
    }
    Object checked = CheckedResolver.standInFor(stock, this::checkBlock);
    Field indexes = Fields.of(stock.getClass(), "shuffleIndexCache");
    indexes.set(checked, checkingIndexes(indexes.getType(), indexes.get(stock)));
    Fields.of(handler.getClass(), "blockManager").set(handler, checked);
  }

  private void checkBlock(@Nullable Object buffer) {
    try {
      if (buffer != null) {
        files.check((File) buffer.getClass().getMethod("getFile").invoke(buffer));
      }
    } catch (ReflectiveOperationException e) {
      // A vendor's own kind of buffer, which is not one of the files that an agent placed.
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
            if (method.getName().equals("get")) {
              files.check(new File(arguments[0].toString()));
            }
            return result;
          } catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
          }
        });
  }
}
