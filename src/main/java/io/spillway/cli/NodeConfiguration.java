package io.spillway.cli;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.spillway.settings.Setting;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Reads Hadoop's configuration files in the order in which a NodeManager reads them.
 *
 * <p>It names the files itself, because a {@link YarnConfiguration} always reads the installed
 * yarn-site.xml, and no later file can take away what that one sets.
 */
final class NodeConfiguration {
  private static final String YARN_DEFAULTS = "yarn-default.xml";
  private static final String INSTALLED_SITE = "yarn-site.xml";

  /**
   * The beginnings of the keys that mark a NodeManager's file. Not every yarn.nodemanager key does,
   * since clients also read a few, such as remote-app-log-dir.
   */
  private static final ImmutableList<String> NODE_MANAGER_KEYS =
      ImmutableList.of(
          YarnConfiguration.NM_LOCAL_DIRS,
          YarnConfiguration.NM_AUX_SERVICES,
          YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS,
          Setting.PREFIX);

  private NodeConfiguration() {}

  /** Reads {@code site} in place of the installed yarn-site.xml, unless it is null. */
  static Configuration read(@Nullable File site) throws IOException {
    Configuration conf = new Configuration(false);
    conf.addResource("core-default.xml");
    conf.addResource("core-site.xml");
    conf.addResource(YARN_DEFAULTS);
    if (site == null) {
      conf.addResource(INSTALLED_SITE);
    } else if (site.isFile()) {
      conf.addResource(site.toURI().toURL());
    } else {
      // Hadoop would pass over a missing file without a word.
      throw new IOException(site + " does not exist, or is not a file.");
    }
    try {
      // Hadoop parses the files at their first use.
      conf.size();
    } catch (RuntimeException e) {
      throw new IOException(
          "The configuration cannot be read: " + Failures.describe(Throwables.getRootCause(e)), e);
    } catch (StackOverflowError e) {
      throw new IOException(
          "The configuration cannot be read: a file includes itself. Check each xi:include.", e);
    }
    return conf;
  }

  /** Reads likewise, but refuses a client's file, which says nothing of what a node runs. */
  static Configuration readForNodeManager(@Nullable File site) throws IOException {
    Configuration conf = read(site);
    if (Streams.stream(conf).noneMatch(entry -> isSetForNodeManager(conf, entry.getKey()))) {
      throw new IOException(
          (site == null ? "The " + INSTALLED_SITE + " on Hadoop's classpath" : site)
              + " is not a NodeManager's file: it sets neither "
              + YarnConfiguration.NM_LOCAL_DIRS
              + " nor "
              + YarnConfiguration.NM_AUX_SERVICES
              + ". Give --site the file that the NodeManager reads.");
    }
    return conf;
  }

  private static boolean isSetForNodeManager(Configuration conf, String key) {
    return NODE_MANAGER_KEYS.stream().anyMatch(key::startsWith)
        && !Arrays.asList(conf.getPropertySources(key)).contains(YARN_DEFAULTS);
  }
}
