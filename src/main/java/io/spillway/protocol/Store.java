package io.spillway.protocol;

import org.jspecify.annotations.Nullable;

/**
 * The layout of the dir, inside an application's dir on any volume, that holds the files which
 * Spillway's links lead to. Agents write it and the NodeManager sweeps it.
 *
 * <pre>
 * spillway-v1/rescued/[unique]
 * spillway-v1/[container]/blockmgr-[uuid]/[subdir]+[block]+[unique]
 * </pre>
 *
 * A Spark file's path here spells out where its link belongs, so the NodeManager can tell that the
 * link is gone without reading any.
 */
public final class Store {
  public static final String DIR = "spillway-v1";
  public static final String RESCUED = "rescued";
  private static final char SEPARATOR = '+';

  private Store() {}

  public static String blockFileName(String subdir, String block, String unique) {
    return subdir + SEPARATOR + block + SEPARATOR + unique;
  }

  /** Where a block file's link lies under its block manager's dir, or null for any other name. */
  public static @Nullable String linkOf(String blockFileName) {
    int first = blockFileName.indexOf(SEPARATOR);
    int last = blockFileName.lastIndexOf(SEPARATOR);
    if (first < 1 || last < first + 2) {
      return null;
    }
    return blockFileName.substring(0, first) + '/' + blockFileName.substring(first + 1, last);
  }
}
