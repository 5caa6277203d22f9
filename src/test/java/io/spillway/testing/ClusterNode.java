package io.spillway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Iterables;
import com.google.common.io.ByteStreams;
import io.spillway.volume.Dirs;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;

/** One NodeManager of a {@link Cluster}, seen from outside. */
public final class ClusterNode {
  public final Context context;
  public final List<Path> localDirs;

  /** The dir that holds its hard disks and its container logs. */
  public final Path home;

  ClusterNode(NodeManager node) {
    context = node.getNMContext();
    localDirs =
        context.getConf().getTrimmedStringCollection(YarnConfiguration.NM_LOCAL_DIRS).stream()
            .map(Paths::get)
            .collect(toList());
    home = Iterables.getLast(localDirs).getParent();
  }

  /** The attributes of Spillway's MBean, once JMX's cache has expired. */
  public Map<String, Object> jmx() throws Exception {
    Thread.sleep(1100);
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

  public Map<String, Long> figures() throws Exception {
    Map<String, Long> figures = new LinkedHashMap<>();
    jmx()
        .forEach(
            (name, value) -> {
              if (value instanceof Number) {
                figures.put(name, ((Number) value).longValue());
              }
            });
    return figures;
  }

  public String get(String path) throws IOException {
    URL url = URI.create("http://localhost:" + context.getHttpPort() + path).toURL();
    try (InputStream in = url.openConnection(Proxy.NO_PROXY).getInputStream()) {
      return new String(ByteStreams.toByteArray(in), UTF_8);
    }
  }

  /** Waits until no application has anything, not even a dir or a link, on any disk. */
  public void awaitEmptyDisks() throws Exception {
    Processes.await(
        "the disks to be emptied",
        () -> localDirs.stream().allMatch(dir -> Dirs.bytesByApplication(dir).isEmpty()));
  }
}
