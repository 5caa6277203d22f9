package io.spillway.agent.engine.hadoop;

import io.spillway.protocol.Kind;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the files of MapReduce's and Tez's own shuffle. All of them have checksums, and no
 * user code touches them. Every other file stays on the hard disk that Hadoop chooses.
 */
final class HadoopNames {
  /** Every such path has the id of a task attempt in it. */
  private static final Pattern ATTEMPT = Pattern.compile("attempt_\\d+_\\d+_");

  private static final Pattern SPILL =
      Pattern.compile("attempt_[\\d_mr]+_spill_\\d+\\.out|intermediate\\.\\d+");

  /** Fetchers and mergers add suffixes to the names that they allocate. */
  private static final Pattern FETCH =
      Pattern.compile("(attempt_[\\d_]+_src_\\d+_spill_-?\\d+|map_\\d+)\\.(out|merged)[\\w.]*");

  static final String OUTPUT = "file.out";

  /** Ends the stored name of one of Tez's spills that is output, so that any agent may move it. */
  static final String UNMERGED = ".unmerged";

  private static final String INDEX = ".index";
  private static final String CHECKSUM = ".crc";

  /** attempt_[cluster]_[app]_[dag]_[vertex]_[task]_[attempt]_[output]_[number of the spill]. */
  private static final int UNDERSCORES_IN_TEZ_SPILL_DIR = 8;

  private HadoopNames() {}

  /** Takes a path in the application's dir. Returns null for a file that is not the engine's. */
  static @Nullable Kind kindOf(@Nullable String path) {
    if (path == null || !path.contains("attempt_") || !ATTEMPT.matcher(path).find()) {
      return null;
    }
    int slash = path.lastIndexOf('/');
    String name = path.substring(slash + 1);
    if (name.startsWith(".") && name.endsWith(CHECKSUM) && name.length() > CHECKSUM.length()) {
      String checked = name.substring(1, name.length() - CHECKSUM.length());
      return kindOf(path.substring(0, slash + 1) + checked) == null ? null : Kind.INDEX;
    }
    if (name.endsWith(INDEX)) {
      return kindOf(path.substring(0, path.length() - INDEX.length())) == null ? null : Kind.INDEX;
    }
    if (name.equals(OUTPUT)) {
      return isTezSpillDir(path, slash) ? Kind.SPILL : Kind.OUTPUT;
    }
    if (SPILL.matcher(name).matches()) {
      return Kind.SPILL;
    }
    return FETCH.matcher(name).matches() ? Kind.FETCH : null;
  }

  static boolean isUnmerged(String storedName) {
    return storedName.startsWith(OUTPUT + UNMERGED);
  }

  private static boolean isTezSpillDir(String path, int end) {
    int underscores = 0;
    for (int at = end - 1; at >= 0 && path.charAt(at) != '/'; at--) {
      underscores += path.charAt(at) == '_' ? 1 : 0;
    }
    return underscores == UNDERSCORES_IN_TEZ_SPILL_DIR;
  }
}
