package io.spillway.nodemanager;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableSet;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** Knows which of YARN's container runtimes an agent can work in. */
final class Runtimes {
  private static final String DOCKER = "YARN_CONTAINER_RUNTIME_DOCKER_";
  private static final String LINUX = "yarn.nodemanager.runtime.linux.";

  private final boolean sandboxed;
  private final String defaultType;
  private final String defaultNetwork;

  Runtimes(Configuration conf) {
    String sandbox = conf.getTrimmed(LINUX + "sandbox-mode", "");
    sandboxed = !sandbox.isEmpty() && !sandbox.equalsIgnoreCase("disabled");
    defaultType = conf.getTrimmed(LINUX + "type", "");
    defaultNetwork = conf.getTrimmed(LINUX + "docker.default-container-network", "host");
  }

  boolean canRunAgent(Map<String, String> environment) {
    // With these Docker runs the command without a shell, or without the local dirs.
    if (sandboxed
        || isSet(environment, DOCKER + "RUN_OVERRIDE_DISABLE")
        || isSet(environment, DOCKER + "SERVICE_MODE")) {
      return false;
    }
    boolean docker =
        environment.getOrDefault("YARN_CONTAINER_RUNTIME_TYPE", defaultType).equals("docker");
    String network = Strings.nullToEmpty(environment.get(DOCKER + "CONTAINER_NETWORK"));
    // On any other network, loopback is not the NodeManager's.
    return !docker || (network.isEmpty() ? defaultNetwork : network).equalsIgnoreCase("host");
  }

  static boolean isSet(Map<String, String> environment, String name) {
    String value = Strings.nullToEmpty(environment.get(name)).trim().toLowerCase(Locale.ROOT);
    return ImmutableSet.of("true", "1", "yes", "on").contains(value);
  }
}
