package io.spillway.store;

import org.jspecify.annotations.Nullable;

/**
 * The layout of the dir, inside an application's dir on any volume, that holds files which links on
 * the hard disks lead to. Agents write it and the NodeManager sweeps it.
 *
 * <pre>
 * spillway-v2/[container]/[top]/[group]/[rest]+[stamp]
 * </pre>
 *
 * The file's link is [top]/[rest] in the application's dir on some hard disk, with "+" in place of
 * each "/" of [rest]. So the NodeManager can tell that a link is gone without reading any. A group
 * holds files that are deleted together, which the NodeManager can then do in one step. Version 1
 * is the same without groups.
 */
public final class Store {
  public static final String DIR = "spillway-v2";
  public static final String VERSION_1_DIR = "spillway-v1";

  /** The dir, beside {@link #DIR}, in which the NodeManager may write Spark's merged files. */
  public static final String MERGED_DIR = "spillway-merged";

  /** The group of the files that no other container reads. */
  public static final String PRIVATE_GROUP = "private";

  private static final char SEPARATOR = '+';

  private Store() {}

  /** A file's path in the application's dir, without its stamp. The link's is relative too. */
  public static String pathOf(String containerId, String link, String group) {
    int slash = link.indexOf('/');
    return groupsOf(containerId, link.substring(0, slash))
        + '/'
        + group
        + '/'
        + link.substring(slash + 1).replace('/', SEPARATOR);
  }

  /** The dir that holds the groups of the files whose links lie under this top dir. */
  public static String groupsOf(String containerId, String top) {
    return DIR + '/' + containerId + '/' + top;
  }

  /** Where a stored file's link lies under its top dir, or null for any other name. */
  public static @Nullable String linkOf(String fileName) {
    int stamp = fileName.lastIndexOf(SEPARATOR);
    return stamp < 1 ? null : fileName.substring(0, stamp).replace(SEPARATOR, '/');
  }
}
