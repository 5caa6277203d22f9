package io.spillway.nodemanager.launch;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.common.base.Splitter;
import com.google.common.collect.ForwardingMap;
import io.spillway.nodemanager.support.Fields;
import io.spillway.protocol.Ticket;
import io.spillway.settings.Settings;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.impl.pb.ContainerLaunchContextPBImpl;
import org.jspecify.annotations.Nullable;

/**
 * Keeps flash out of every container's LOCAL_DIRS, so that only the agent, which can rescue what it
 * places, writes there. Every file on flash has a link on a hard disk, so readers lose nothing.
 *
 * <p>YARN sets that variable after the listener has seen the container. So the container's
 * environment is swapped for a map that filters it when it is set.
 */
public final class HiddenFlash {
  private static final String LOCAL_DIRS = "LOCAL_DIRS";
  private static final String LOCAL_USER_DIRS = "LOCAL_USER_DIRS";

  private final Field environment = Fields.of(ContainerLaunchContextPBImpl.class, "environment");
  private final List<String> flashPrefixes;

  /** Throws if this Hadoop keeps a container's environment in another way. */
  public HiddenFlash(Settings settings) throws NoSuchFieldException {
    flashPrefixes =
        settings.localDirs.stream()
            .filter(dir -> dir.flash)
            .map(dir -> dir.path + "/usercache/")
            .collect(toList());
  }

  void hideFrom(ContainerLaunchContext launch) throws IllegalAccessException {
    Map<String, String> given = launch.getEnvironment();
    if (!flashPrefixes.isEmpty() && !(given instanceof Filter)) {
      environment.set(launch, new Filter(given));
    }
  }

  private boolean isFlash(String dir) {
    return flashPrefixes.stream().anyMatch(dir::startsWith);
  }

  private final class Filter extends ForwardingMap<String, String> {
    private final Map<String, String> variables;

    Filter(Map<String, String> variables) {
      this.variables = variables;
    }

    @Override
    protected Map<String, String> delegate() {
      return variables;
    }

    @Override
    public @Nullable String put(@Nullable String name, @Nullable String value) {
      if (value == null || !(LOCAL_DIRS.equals(name) || LOCAL_USER_DIRS.equals(name))) {
        return super.put(name, value);
      }
      List<String> dirs = Splitter.on(',').splitToList(value);
      String hdds = dirs.stream().filter(dir -> !isFlash(dir)).collect(joining(","));
      if (LOCAL_DIRS.equals(name)) {
        super.put(
            Ticket.FLASH_DIRS,
            dirs.stream().filter(HiddenFlash.this::isFlash).collect(joining(",")));
      }
      // With no hard disk left, a node does best to go on as stock.
      return super.put(name, hdds.isEmpty() ? value : hdds);
    }
  }
}
