package io.spillway.nodemanager.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import io.spillway.fetch.BlockSource;
import io.spillway.fetch.Netty;
import io.spillway.fetch.Responses;
import io.spillway.fetch.SparkChunks;
import io.spillway.metrics.Metrics;
import io.spillway.reflect.Reflect;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.service.CompositeService;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.AuxServices;
import org.jspecify.annotations.Nullable;

/**
 * Finds the shuffle services in this process, where there is no agent and where each may have a
 * class loader of its own, and has their blocks read ahead.
 */
public final class ShuffleServices {
  private static final String SPARK = "org.apache.spark.network.yarn.YarnShuffleService";
  private static final String HADOOP = ".ShuffleHandler";

  private final Context context;
  private final SparkChecks sparkChecks;
  private final ServedFiles files;
  private final MergedFiles merged;
  private final @Nullable BlockSource source;
  private final Metrics metrics;
  private final Set<Object> seen = Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  /** On a node without flash there is no source, and merged files are only counted. */
  public ShuffleServices(
      Context context,
      ServedFiles files,
      MergedFiles merged,
      @Nullable BlockSource source,
      Metrics metrics) {
    this.files = files;
    this.merged = merged;
    this.context = context;
    this.sparkChecks = new SparkChecks(files);
    this.source = source;
    this.metrics = metrics;
  }

  /** Deals with each service once. A manifest can add one at any time. */
  public void attachToNew() throws ReflectiveOperationException {
    for (Service part : ((CompositeService) context.getContainerManager()).getServices()) {
      if (part instanceof AuxServices) {
        for (Object listed : ((Map<?, ?>) Reflect.field(part, "serviceMap")).values().toArray()) {
          boolean wrapped = listed.getClass().getName().endsWith("WithCustomClassLoader");
          attachIfListening((Service) (wrapped ? Reflect.field(listed, "wrapped") : listed));
        }
      }
    }
  }

  private void attachIfListening(Service service) throws ReflectiveOperationException {
    boolean spark = Reflect.ancestor(service, SPARK) != null;
    if (seen.contains(service) || !(spark || Reflect.ancestor(service, HADOOP) != null)) {
      return;
    }
    boolean listening;
    // A service shows its new state before it has acted on it, and holds this lock meanwhile.
    synchronized (Reflect.field(service, "stateChangeLock")) {
      // Spark's service listens as soon as it has been initialised.
      listening =
          service.isInState(Service.STATE.STARTED)
              || (spark && service.isInState(Service.STATE.INITED));
    }
    if (!listening) {
      return;
    }
    seen.add(service);
    if (spark && source != null) {
      sparkChecks.addTo(service);
    }
    try {
      if (spark) {
        SparkMerges.addTo(service, merged, files, metrics);
        Object bound = Reflect.field(Reflect.field(service, "shuffleServer"), "channelFuture");
        serveAccepted(Reflect.call(bound, "channel"), new SparkChunks());
      } else {
        serveAccepted(listenerOf(service), new HadoopSegments());
      }
    } catch (IOException | RuntimeException | LinkageError e) {
      metrics.unmatched(service.getClass().getName(), e);
    }
  }

  private void serveAccepted(Object listener, Responses responses) throws IOException {
    if (source != null) {
      Netty.of(listener, responses, source).serveAccepted(listener);
    }
  }

  /** Every version keeps its channels in one group, under one name or another. */
  private static Object listenerOf(Object handler) {
    Class<?> type = requireNonNull(Reflect.ancestor(handler, HADOOP));
    return Arrays.stream(type.getDeclaredFields())
        .filter(field -> field.getType().getSimpleName().equals("ChannelGroup"))
        .flatMap(field -> ((Set<?>) Reflect.field(handler, field.getName())).stream())
        .filter(channel -> channel.getClass().getSimpleName().endsWith("ServerSocketChannel"))
        .findAny()
        .orElseThrow(() -> new IllegalStateException("its listening channel was not found"));
  }
}
