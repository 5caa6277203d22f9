package io.spillway;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import io.spillway.nodemanager.Node;
import io.spillway.settings.Wiring;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.ContainerStateTransitionListener;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerEvent;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerImpl;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.jspecify.annotations.Nullable;

/** The half of the plugin that sees the NodeManager's context and every container's launch. */
public final class SpillwayListener implements ContainerStateTransitionListener {
  /** By local dirs, since a test cluster has several NodeManagers in one JVM. */
  private static final Map<String, SpillwayListener> LISTENERS =
      new MapMaker().weakValues().makeMap();

  private @Nullable Context context;
  private volatile @Nullable Node node;

  @Override
  public void init(Context context) {
    Wiring.requireService(context.getConf());
    this.context = context;
    Node.beforeServices(context.getConf());
    LISTENERS.put(keyOf(context.getConf()), this);
  }

  /** The listener of the NodeManager with these settings. YARN starts listeners first. */
  static @Nullable SpillwayListener of(Configuration conf) {
    return LISTENERS.get(keyOf(conf));
  }

  Context context() {
    return requireNonNull(context);
  }

  /** A manifest can stop the service, and start another, while the NodeManager runs. */
  void reportTo(@Nullable Node node) {
    this.node = node;
  }

  @Override
  public void preTransition(ContainerImpl container, ContainerState before, ContainerEvent event) {}

  @Override
  public void postTransition(
      ContainerImpl container, ContainerState before, ContainerState after, ContainerEvent event) {
    Node running = node;
    if (running != null && after != null && after != before) {
      running.containerEntered(container, after);
    }
  }

  private static String keyOf(Configuration conf) {
    return conf.get(YarnConfiguration.NM_LOCAL_DIRS, "");
  }
}
