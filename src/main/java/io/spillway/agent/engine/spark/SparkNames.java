package io.spillway.agent.engine.spark;

import io.spillway.protocol.Kind;
import io.spillway.store.Store;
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

  /** What a file is deleted with: "shuffle_1" for shuffle_1_2_0.data, and "rdd_3" for rdd_3_4. */
  static String groupOf(String name) {
    if (name.startsWith("temp_")) {
      return Store.PRIVATE_GROUP;
    }
    int secondUnderscore = name.indexOf('_', name.indexOf('_') + 1);
    return secondUnderscore < 0 ? "blocks" : name.substring(0, secondUnderscore);
  }

  /** The dir blockmgr-[uuid] of [dir]/blockmgr-[uuid]/[subdir]/[name], or null for another form. */
  static @Nullable File blockManagerOf(File file) {
    File subdir = file.getParentFile();
    File dir = subdir == null ? null : subdir.getParentFile();
    return dir != null && dir.getName().startsWith("blockmgr-") ? dir : null;
  }

  /** The path that a file will end up with: shuffle_1_2_0.data.[uuid] loses its suffix. */
  static String finalPath(String path) {
    int start = path.lastIndexOf('/') + 1;
    int secondDot = path.indexOf('.', path.indexOf('.', start) + 1);
    return path.startsWith("shuffle_", start) && secondDot > start
        ? path.substring(0, secondDot)
        : path;
  }
}
