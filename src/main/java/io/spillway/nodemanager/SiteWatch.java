package io.spillway.nodemanager;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.spillway.metrics.Event;
import io.spillway.metrics.Metrics;
import io.spillway.settings.Setting;
import io.spillway.settings.Settings;
import io.spillway.settings.SettingsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the live settings when yarn-site.xml changes. Whoever may write that file is the node's
 * administrator already, so there is no other door to guard, and a change outlasts a restart.
 */
final class SiteWatch {
  private static final Logger LOG = LoggerFactory.getLogger(SiteWatch.class);
  private static final Set<Setting> LIVE =
      Sets.immutableEnumSet(
          Setting.CEILING,
          Setting.WRITE_BUDGET,
          Setting.DRAIN_DIRS,
          Setting.USER_WEIGHTS,
          Setting.USER_CAPS);

  private final Path file;
  private final Configuration started;
  private final Supplier<Configuration> files;
  private final Map<String, String> inFilesAtStart;
  private final Consumer<Settings> apply;
  private final Metrics metrics;
  private List<Object> stamp;

  /** Takes the settings that the node started with, and a way to read its files afresh. */
  SiteWatch(
      Path file,
      Configuration started,
      Supplier<Configuration> files,
      Consumer<Settings> apply,
      Metrics metrics)
      throws IOException {
    this.file = file;
    // Hadoop reads a Configuration's files again whenever a class such as JobConf is first loaded.
    this.started = new Configuration(false);
    started.forEach(entry -> this.started.set(entry.getKey(), entry.getValue()));
    this.files = files;
    this.apply = apply;
    this.metrics = metrics;
    stamp = stamp();
    inFilesAtStart = liveValues(files.get());
  }

  void round() throws IOException {
    // It may be between a delete and a write.
    if (Files.notExists(file) || stamp.equals(stamp())) {
      return;
    }
    stamp = stamp();
    try {
      Configuration changed = withChanges();
      apply.accept(new Settings(changed));
      metrics.count(Event.SETTINGS_APPLIED, 1);
      LOG.info("Spillway applied {}", liveValues(changed));
    } catch (RuntimeException e) {
      metrics.count(Event.SETTINGS_REFUSED, 1);
      LOG.warn(
          "Spillway keeps its settings, since the change to {} is refused: {}",
          file,
          e.getMessage());
    }
  }

  // Only what the files changed, since a manifest may have given the service values of its own.
  private Configuration withChanges() throws IOException {
    if (isOpenToAll(file) || isOpenToAll(requireNonNull(file.getParent()))) {
      throw new SettingsException(
          file.toString(), "any user can write it. Run chmod o-w on it and on its dir.");
    }
    Configuration changed = new Configuration(started);
    liveValues(files.get())
        .forEach((key, value) -> {
          if (!value.equals(inFilesAtStart.get(key))) {
            changed.set(key, value);
          }
        });
    return changed;
  }

  private List<Object> stamp() throws IOException {
    BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
    return Arrays.asList(
        found.fileKey(), found.lastModifiedTime(), found.size(), isOpenToAll(file));
  }

  private static boolean isOpenToAll(Path path) throws IOException {
    return Files.getPosixFilePermissions(path).contains(PosixFilePermission.OTHERS_WRITE);
  }

  private static Map<String, String> liveValues(Configuration conf) {
    Map<String, String> values = new TreeMap<>();
    LIVE.forEach(setting -> values.put(setting.key, conf.get(setting.key, "")));
    return values;
  }
}
