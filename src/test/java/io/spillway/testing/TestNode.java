package io.spillway.testing;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Iterables;
import io.spillway.volume.Dirs;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** One NodeManager of a {@link Cluster}, seen from outside. */
public abstract class TestNode {
  public final List<Path> localDirs;

  /** The dir that holds its hard disks and its container logs. */
  public final Path home;

  TestNode(Configuration settings) {
    localDirs =
        settings.getTrimmedStringCollection(YarnConfiguration.NM_LOCAL_DIRS).stream()
            .map(Paths::get)
            .collect(toList());
    home = Iterables.getLast(localDirs).getParent();
  }

  public abstract int webPort();

  /** The attributes of Spillway's MBean, as JMX has cached them. */
  abstract Map<String, Object> attributes() throws Exception;

  /** The attributes of Spillway's MBean, once JMX's cache has expired. */
  public Map<String, Object> jmx() throws Exception {
    Thread.sleep(1100);
    return attributes();
  }

  public Map<String, Long> figures() throws Exception {
    Map<String, Long> figures = new LinkedHashMap<>();
    jmx()
        .forEach((name, value) -> {
          if (value instanceof Number) {
            figures.put(name, ((Number) value).longValue());
          }
        });
    return figures;
  }

  public void awaitAttribute(String name, Object value) throws Exception {
    Processes.await(
        name + " to be " + value,
        () -> {
          Thread.sleep(200);
          return String.valueOf(attributes().get(name)).equals(value.toString());
        });
  }

  public String get(String path) throws IOException {
    return Processes.get("http://localhost:" + webPort() + path);
  }

  /** Waits until no application has anything, not even a dir or a link, on any disk. */
  public void awaitEmptyDisks() throws Exception {
    Processes.await(
        "the disks to be emptied",
        () -> localDirs.stream().allMatch(dir -> Dirs.bytesByApplication(dir).isEmpty()));
  }
}
