package io.spillway.agent;

import static java.util.Objects.requireNonNull;

import io.spillway.protocol.Kind;
import io.spillway.protocol.Store;
import java.io.File;
import org.jspecify.annotations.Nullable;

/** What the names that Spark gives its files say about them. */
final class SparkNames {
  private SparkNames() {}

  /** Null for a file that is best left where Spark put it. */
  static @Nullable Kind kindOf(String name) {
    if (name.startsWith("temp_")) {
      return Kind.SPILL;
    }
    if (name.startsWith("shuffle_")) {
      // A checksum file is no larger than a link to it, and is read only after a corruption.
      return name.contains(".data") ? Kind.OUTPUT : name.contains(".index") ? Kind.INDEX : null;
    }
    return name.startsWith("rdd_") || name.startsWith("broadcast_") || name.startsWith("input-")
        ? Kind.CACHE
        : null;
  }

  /** The "shuffle_1" of shuffle_1_2_0.data. */
  static String shuffleOf(String name) {
    return name.substring(0, Math.max(0, name.indexOf('_', "shuffle_".length())));
  }

  /** Whether the path has the form [dir]/blockmgr-[uuid]/[subdir]/[name]. */
  static boolean isInBlockManager(File file) {
    File subdir = file.getParentFile();
    File blockManager = subdir == null ? null : subdir.getParentFile();
    return blockManager != null && blockManager.getName().startsWith("blockmgr-");
  }

  /** A new path in this volume's store, named after the name that the file will end up with. */
  static File inStore(File file, int volume, AppDirs dirs) {
    File subdir = requireNonNull(file.getParentFile());
    String blockManager = requireNonNull(subdir.getParentFile()).getName();
    return new File(
        dirs.blockStore(volume, blockManager),
        Store.blockFileName(subdir.getName(), finalName(file.getName()), dirs.unique()));
  }

  // shuffle_1_2_0.data.[uuid] is renamed to shuffle_1_2_0.data.
  private static String finalName(String name) {
    int secondDot = name.indexOf('.', name.indexOf('.') + 1);
    return name.startsWith("shuffle_") && secondDot > 0 ? name.substring(0, secondDot) : name;
  }
}
