package io.spillway.nodemanager.launch;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Knows which of YARN's container runtimes an agent can work in. */
public final class Runtimes {
  private static final String DOCKER = "YARN_CONTAINER_RUNTIME_DOCKER_";
  private static final String ENTRY_POINT = DOCKER + "RUN_OVERRIDE_DISABLE";
  private static final String LINUX = "yarn.nodemanager.runtime.linux.";
  private static final String ADMIN_ENV = YarnConfiguration.NM_ADMIN_USER_ENV;

  private final boolean sandboxed;
  private final String defaultType;
  private final String defaultNetwork;
  private final boolean entryPointByDefault;

  /** What the NodeManager adds to every container's environment, after the listener has seen it. */
  private final Map<String, String> added = new HashMap<>();

  /** Takes the NodeManager's own environment. */
  public Runtimes(Configuration conf, Map<String, String> nodeEnvironment) {
    String sandbox = conf.getTrimmed(LINUX + "sandbox-mode", "");
    sandboxed = !sandbox.isEmpty() && !sandbox.equalsIgnoreCase("disabled");
    defaultType = conf.getTrimmed(LINUX + "type", "");
    defaultNetwork = conf.getTrimmed(LINUX + "docker.default-container-network", "host");
    entryPointByDefault = isSet(nodeEnvironment, ENTRY_POINT);
    for (String entry : conf.getTrimmedStrings(ADMIN_ENV)) {
      List<String> nameAndValue = Splitter.on('=').limit(2).trimResults().splitToList(entry);
      added.put(nameAndValue.get(0), Iterables.getLast(nameAndValue));
    }
    added.putAll(conf.getPropsWithPrefix(ADMIN_ENV + '.'));
  }

  boolean canRunAgent(Map<String, String> ofJob) {
    Map<String, String> environment = new HashMap<>(ofJob);
    added.forEach(environment::putIfAbsent);
    // With these Docker runs the command without a shell, or without the local dirs.
    if (sandboxed
        || isSet(environment, ENTRY_POINT)
        || isSet(environment, DOCKER + "SERVICE_MODE")) {
      return false;
    }
    if (!environment.getOrDefault("YARN_CONTAINER_RUNTIME_TYPE", defaultType).equals("docker")) {
      return true;
    }
    if (entryPointByDefault && !environment.containsKey(ENTRY_POINT)) {
      return false;
    }
    String network = Strings.nullToEmpty(environment.get(DOCKER + "CONTAINER_NETWORK"));
    // On any other network, loopback is not the NodeManager's.
    return (network.isEmpty() ? defaultNetwork : network).equalsIgnoreCase("host");
  }

  static boolean isSet(Map<String, String> environment, String name) {
    String value = Strings.nullToEmpty(environment.get(name)).trim().toLowerCase(Locale.ROOT);
    return ImmutableSet.of("true", "1", "yes", "on").contains(value);
  }
}
