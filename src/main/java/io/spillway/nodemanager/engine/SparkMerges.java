package io.spillway.nodemanager.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import io.spillway.fetch.SparkChunks;
import io.spillway.metrics.Event;
import io.spillway.metrics.Metrics;
import io.spillway.reflect.Reflect;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stands before the part of Spark's shuffle service that merges pushed blocks. Merging is best
 * effort: a block that is left out is fetched from its map's output. So where flash has no room for
 * a block, it is dropped, and no merged file needs a rescue.
 */
final class SparkMerges implements InvocationHandler {
  private static final String MANAGER = "mergeManager";

  private final Object stock;
  private final MergedFiles files;
  private final ServedFiles served;
  private final Metrics metrics;

  /** By Spark's record of each partition. It is empty for a file that is left to Spark. */
  private final Map<Object, Optional<MergedFile>> partitions = new MapMaker().weakKeys().makeMap();

  private SparkMerges(Object stock, MergedFiles files, ServedFiles served, Metrics metrics) {
    this.stock = stock;
    this.files = files;
    this.served = served;
    this.metrics = metrics;
  }

  /** Does nothing unless the service merges, which it can from Spark 3.2 on. */
  static void addTo(Object service, MergedFiles files, ServedFiles served, Metrics metrics) {
    Object handler = Reflect.field(service, "blockHandler");
    Object manager =
        Reflect.hasField(handler.getClass(), MANAGER) ? Reflect.field(handler, MANAGER) : handler;
    if (java.lang.reflect.Proxy.isProxyClass(manager.getClass())) {
      // By this Spillway's predecessor, before a manifest reloaded it.
      manager = Reflect.field(java.lang.reflect.Proxy.getInvocationHandler(manager), "stock");
    }
    Class<?> merger = Reflect.ancestor(manager, ".RemoteBlockPushResolver");
    if (merger != null) {
      Reflect.set(
          handler, MANAGER, standIn(merger, new SparkMerges(manager, files, served, metrics)));
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    Object result = pass(stock, method, arguments);
    if (method.getName().equals("getMergedBlockData")) {
      served.check(requireNonNull(SparkChunks.fileOf(result)));
    } else if (method.getName().equals("receiveBlockDataAsStream")) {
      try {
        return follow(result, (String) Reflect.field(arguments[0], "appId"));
      } catch (IOException | RuntimeException e) {
        metrics.failed("place a file of Spark's push-based shuffle", e);
      }
    }
    return result;
  }

  /** Takes the callback that is to be given a block's bytes. */
  private Object follow(Object callback, String appId) throws IOException {
    if (!Reflect.hasField(callback.getClass(), "partitionInfo")) {
      // Spark drops this block itself.
      return callback;
    }
    MergedFile file = fileOf(Reflect.field(callback, "partitionInfo"), appId);
    if (file == null) {
      return callback;
    }
    boolean taken = file.batch.hasRoomForBlock();
    metrics.count(Event.PUSHED_BLOCKS_DROPPED, taken ? 0 : 1);
    return standIn(
        callback.getClass(),
        (proxy, method, arguments) -> {
          if (!taken && method.getName().startsWith("on")) {
            return null;
          }
          if (method.getName().equals("onData")) {
            file.wrote(((ByteBuffer) arguments[1]).remaining());
          }
          return pass(callback, method, arguments);
        });
  }

  private @Nullable MergedFile fileOf(Object partition, String appId) throws IOException {
    // Spark writes under this lock.
    synchronized (partition) {
      Optional<MergedFile> known = partitions.get(partition);
      if (known != null) {
        return known.orElse(null);
      }
      partitions.put(partition, Optional.empty());
      FileChannel channel = (FileChannel) Reflect.field(partition, "dataChannel");
      if (!channel.isOpen() || channel.size() > 0) {
        return null;
      }
      MergedFile file = files.place(appId, (File) Reflect.field(partition, "dataFile"), channel);
      if (file != null && !file.channel.equals(channel)) {
        Reflect.set(partition, "dataChannel", file.channel);
        channel.close();
      }
      partitions.put(partition, Optional.ofNullable(file));
      return file;
    }
  }

  private static Object standIn(Class<?> type, InvocationHandler handler) {
    return java.lang.reflect.Proxy.newProxyInstance(
        type.getClassLoader(), type.getInterfaces(), handler);
  }

  private static Object pass(Object receiver, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(receiver, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }
}
