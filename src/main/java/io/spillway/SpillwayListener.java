package io.spillway;

import io.spillway.nodemanager.Node;
import io.spillway.settings.Wiring;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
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
  private static final Map<String, Node> AWAITING_SERVICE = new ConcurrentHashMap<>();

  private @Nullable Node node;

  @Override
  public void init(Context context) {
    Wiring.requireService(context.getConf());
    node = new Node(context);
    AWAITING_SERVICE.put(keyOf(context.getConf()), node);
  }

  /** The node that the listener of the same NodeManager has made. YARN starts listeners first. */
  static @Nullable Node takeNode(Configuration conf) {
    return AWAITING_SERVICE.remove(keyOf(conf));
  }

  @Override
  public void preTransition(ContainerImpl container, ContainerState before, ContainerEvent event) {}

  @Override
  public void postTransition(
      ContainerImpl container, ContainerState before, ContainerState after, ContainerEvent event) {
    if (node != null && after != null && after != before) {
      node.containerEntered(container, after);
    }
  }

  private static String keyOf(Configuration conf) {
    return conf.get(YarnConfiguration.NM_LOCAL_DIRS, "");
  }
}
