package io.spillway.testing;

import static java.util.Objects.requireNonNull;

import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeSet;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;

/** A NodeManager in this JVM. */
public final class ClusterNode extends TestNode {
  public final Context context;

  ClusterNode(NodeManager node) {
    super(node.getNMContext().getConf());
    context = node.getNMContext();
  }

  @Override
  public int webPort() {
    return context.getHttpPort();
  }

  @Override
  Map<String, Object> attributes() throws Exception {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    Map<String, Object> newest = null;
    ObjectName pattern = new ObjectName("Hadoop:service=NodeManager,name=Spillway*");
    for (ObjectName name : new TreeSet<>(server.queryNames(pattern, null))) {
      Map<String, Object> attributes = new LinkedHashMap<>();
      for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
        attributes.put(attribute.getName(), server.getAttribute(name, attribute.getName()));
      }
      newest =
          localDirs.get(0).toString().equals(attributes.get("tag.Dir.1")) ? attributes : newest;
    }
    return requireNonNull(newest, "Spillway has no MBean");
  }
}
