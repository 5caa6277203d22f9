package org.apache.hadoop.yarn.server.nodemanager;

import java.lang.reflect.Method;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * YARN's list of local dirs, with a disk check that heeds Spillway. It is in YARN's package because
 * the one method that it overrides is private to that package.
 */
public final class SpillwayDirectoryCollection extends DirectoryCollection {
  private final Map<String, DiskErrorInformation> objections = new ConcurrentHashMap<>();
  private final Predicate<String> isOurOwnDoing;

  /** The one dir that this thread's check is to test, if it is not to test them all. */
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<String> only = new ThreadLocal<>();

  /**
   * Creates an empty one, into which the stock collection's fields are then copied.
   *
   * @param isOurOwnDoing tells from a check's complaint that it is no fault of the disk
   */
  public SpillwayDirectoryCollection(Predicate<String> isOurOwnDoing) throws NoSuchMethodException {
    super(new String[0]);
    this.isOurOwnDoing = isOurOwnDoing;
    // These fail unless this Hadoop has the method, and this class is loaded where it can override.
    Method unused = DirectoryCollection.class.getDeclaredMethod("testDirs", List.class, Set.class);
    getErroredDirs();
  }

  /** From now on checks fail the dir, or call it full, without touching it. */
  public void object(String dir, boolean full, String why) {
    objections.put(
        dir, new DiskErrorInformation(full ? DiskErrorCause.DISK_FULL : DiskErrorCause.OTHER, why));
  }

  public void withdrawObjection(String dir) {
    objections.remove(dir);
  }

  /** Checks one dir and leaves the others as they are. Returns whether the good dirs changed. */
  public boolean checkOnly(String dir) {
    only.set(dir);
    try {
      return checkDirs();
    } finally {
      only.remove();
    }
  }

  @Override
  Map<String, DiskErrorInformation> testDirs(List<String> dirs, Set<String> goodDirs) {
    Map<String, DiskErrorInformation> failed = new HashMap<>();
    for (String dir : dirs) {
      DiskErrorInformation error =
          only.get() == null || only.get().equals(dir)
              ? test(dir, goodDirs)
              : getDirectoryErrorInfo(dir);
      if (error != null) {
        failed.put(dir, error);
      }
    }
    return failed;
  }

  private DiskErrorInformation test(String dir, Set<String> goodDirs) {
    DiskErrorInformation objection = objections.get(dir);
    if (objection != null) {
      return objection;
    }
    DiskErrorInformation error = super.testDirs(Collections.singletonList(dir), goodDirs).get(dir);
    return error != null && isOurOwnDoing.test(String.valueOf(error.message)) ? null : error;
  }
}
