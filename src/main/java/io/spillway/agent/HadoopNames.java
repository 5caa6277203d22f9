package io.spillway.agent;

import io.spillway.protocol.Kind;
import java.io.File;
import org.jspecify.annotations.Nullable;

/** What the names that MapReduce and Tez give their files say about them. */
final class HadoopNames {
  private static final String FIRST_SPILL = "_spill_0.out";
  private static final String FIRST_TEZ_SPILL = "_0/file.out";

  private HadoopNames() {}

  static Kind kindOf(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    if (name.endsWith(".index") || name.endsWith(".crc")) {
      return Kind.INDEX;
    }
    if (name.equals("file.out")) {
      return isTezSpill(path) ? Kind.SPILL : Kind.OUTPUT;
    }
    if (name.contains("_src_")
        || name.contains(".merged")
        || (name.startsWith("map_") && name.contains(".out"))) {
      return Kind.FETCH;
    }
    if (name.contains("_spill_") || name.startsWith("intermediate.")) {
      return Kind.SPILL;
    }
    // The job's shared dir, mapreduce.job.local.dir.
    return path.equals("work") ? Kind.SCRATCH : Kind.OTHER;
  }

  /**
   * The dir, on the same volume, that a task makes without asking if this spill turns out to be its
   * only one. Null for any other file.
   */
  static @Nullable File loneSpillDir(File file) {
    String path = file.getPath();
    path = path.endsWith(".index") ? path.substring(0, path.lastIndexOf('.')) : path;
    if (path.endsWith(FIRST_TEZ_SPILL) && isTezSpill(path)) {
      return new File(path.substring(0, path.length() - FIRST_TEZ_SPILL.length()));
    }
    if (path.endsWith(FIRST_SPILL) && !path.contains("_src_")) {
      String attempt = new File(path.substring(0, path.length() - FIRST_SPILL.length())).getName();
      return new File(file.getParentFile(), "output/" + attempt);
    }
    return null;
  }

  // attempt_[cluster]_[app]_[dag]_[vertex]_[task]_[attempt]_[output], and for a spill _[number].
  private static boolean isTezSpill(String path) {
    int underscores = 0;
    for (int at = path.lastIndexOf('/') - 1; at >= 0 && path.charAt(at) != '/'; at--) {
      underscores += path.charAt(at) == '_' ? 1 : 0;
    }
    return underscores == 8;
  }
}
