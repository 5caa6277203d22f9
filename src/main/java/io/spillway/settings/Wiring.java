package io.spillway.settings;

import com.google.common.base.Strings;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Checks that YARN is told to load both Spillway's service and its listener, since each needs the
 * other.
 */
public final class Wiring {
  private static final String SERVICE = "io.spillway.SpillwayService";
  private static final String LISTENER = "io.spillway.SpillwayListener";
  private static final String SERVICES = YarnConfiguration.NM_AUX_SERVICES;
  private static final String LISTENERS = YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS;

  private Wiring() {}

  public static void requireListener(Configuration conf) {
    if (!hasListener(conf)) {
      throw new SettingsException(
          LISTENERS,
          LISTENER + " is missing. Add it there, or remove spillway from " + SERVICES + ".");
    }
  }

  public static void requireService(Configuration conf) {
    // A manifest names the services, and is not read until later.
    if (isByManifest(conf) || hasService(conf)) {
      return;
    }
    throw new SettingsException(
        SERVICES,
        "no service has the class "
            + SERVICE
            + ". Add spillway there and set "
            + SERVICES
            + ".spillway.class to it, or remove "
            + LISTENER
            + " from "
            + LISTENERS
            + ".");
  }

  /** Checks for what would stop YARN from loading the service, before Spillway could say why. */
  public static void requireLoadable(Configuration conf) {
    if (!conf.getTrimmed(SERVICES + ".spillway.classpath", "").isEmpty()) {
      throw separateClassLoader();
    }
    if (!isByManifest(conf) && hasBlanks(conf)) {
      throw new SettingsException(
          SERVICES, "YARN takes spaces and line breaks here for part of a name. Remove them.");
    }
  }

  /**
   * Returns the properties that would load the service and the listener, and keep those that are
   * there. It gives no list of services if {@link #listsNoService}.
   */
  public static Map<String, String> linesToSet(Configuration conf) {
    Map<String, String> lines = new LinkedHashMap<>();
    if (!isByManifest(conf) && !hasService(conf)) {
      if (!listsNoService(conf)) {
        lines.put(SERVICES, listWith(conf, SERVICES, "spillway"));
      }
      lines.put(SERVICES + ".spillway.class", SERVICE);
    } else if (!isByManifest(conf) && hasBlanks(conf)) {
      lines.put(SERVICES, String.join(",", entriesAsWritten(conf, SERVICES)));
    }
    if (!hasListener(conf)) {
      lines.put(LISTENERS, listWith(conf, LISTENERS, LISTENER));
    }
    return lines;
  }

  /**
   * Whether the configuration lists no service at all. The node's list may then be kept elsewhere,
   * and a list of Spillway alone would take its shuffle services away.
   */
  public static boolean listsNoService(Configuration conf) {
    return !isByManifest(conf) && entriesAsWritten(conf, SERVICES).isEmpty();
  }

  /**
   * Returns the error for a service that cannot find the listener, because another class loader has
   * it.
   */
  public static SettingsException separateClassLoader() {
    return new SettingsException(
        SERVICES + ".spillway.classpath",
        "Spillway cannot run in a class loader of its own. Remove this setting, or the service's"
            + " files from the manifest, and put the jar on the NodeManager's classpath.");
  }

  private static boolean isByManifest(Configuration conf) {
    return conf.getBoolean(SERVICES + ".manifest.enabled", false);
  }

  private static boolean hasService(Configuration conf) {
    return Setting.split(conf.get(SERVICES, "")).stream()
        .anyMatch(name -> SERVICE.equals(conf.getTrimmed(SERVICES + '.' + name + ".class")));
  }

  private static boolean hasListener(Configuration conf) {
    return Setting.split(conf.get(LISTENERS, "")).contains(LISTENER);
  }

  private static boolean hasBlanks(Configuration conf) {
    return conf.getStringCollection(SERVICES).stream().anyMatch(name -> !name.equals(name.trim()));
  }

  /** Returns a list's entries unexpanded, so that a ${variable} stays one in our advice. */
  private static Set<String> entriesAsWritten(Configuration conf, String key) {
    return new LinkedHashSet<>(Setting.split(Strings.nullToEmpty(conf.getRaw(key))));
  }

  private static String listWith(Configuration conf, String key, String entry) {
    Set<String> entries = entriesAsWritten(conf, key);
    if (!Setting.split(conf.get(key, "")).contains(entry)) {
      entries.add(entry);
    }
    return String.join(",", entries);
  }
}
