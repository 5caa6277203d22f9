package io.spillway.settings;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Checks that YARN is told to load both halves of Spillway, which are useless apart. */
public final class Wiring {
  private static final String SERVICE = "io.spillway.SpillwayService";
  private static final String LISTENER = "io.spillway.SpillwayListener";
  private static final String SERVICES = YarnConfiguration.NM_AUX_SERVICES;
  private static final String LISTENERS = YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS;

  private Wiring() {}

  public static void requireListener(Configuration conf) {
    if (!Setting.split(conf.get(LISTENERS, "")).contains(LISTENER)) {
      throw new SettingsException(
          LISTENERS,
          LISTENER + " is missing. Add it there, or remove spillway from " + SERVICES + ".");
    }
  }

  public static void requireService(Configuration conf) {
    if (conf.getBoolean(SERVICES + ".manifest.enabled", false)) {
      // The manifest names the services, and is not read until later.
      return;
    }
    for (String name : Setting.split(conf.get(SERVICES, ""))) {
      if (SERVICE.equals(conf.getTrimmed(SERVICES + '.' + name + ".class"))) {
        return;
      }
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

  /** The service was loaded apart from the listener, so the two cannot meet. */
  public static SettingsException separateClassLoader() {
    return new SettingsException(
        SERVICES + ".spillway.classpath",
        "Spillway cannot run in a class loader of its own. Remove this setting, or the service's"
            + " files from the manifest, and put the jar on the NodeManager's classpath.");
  }
}
