package io.spillway.settings;

import io.spillway.placement.Ceiling;
import java.util.regex.Pattern;

/** One entry of yarn.nodemanager.local-dirs. */
public final class LocalDir {
  private static final Pattern SAFE_IN_SHELL = Pattern.compile("/[\\w./@+-]+");

  /** Spelled as YARN spells it in LOCAL_DIRS. */
  public final String path;

  /** With its symbolic links resolved. */
  public final String realPath;

  /** Whether it is flash beside hard disks, so that files are steered to it. */
  public final boolean flash;

  /** Whether it is flash, as every other dir of the node is. */
  public final boolean onlyFlash;

  public final boolean draining;
  public final Ceiling ceiling;

  LocalDir(
      String path,
      String realPath,
      boolean flash,
      boolean onlyFlash,
      boolean draining,
      Ceiling ceiling) {
    this.draining = draining;
    this.path = path;
    this.realPath = realPath;
    this.flash = flash;
    this.onlyFlash = onlyFlash;
    this.ceiling = ceiling;
  }

  public String appDir(String user, String appId) {
    return path + "/usercache/" + user + "/appcache/" + appId;
  }

  /** Whether it can go into a shell command, inside quotes that are YARN's and the job's. */
  public static boolean isSafeInShell(String path) {
    return SAFE_IN_SHELL.matcher(path).matches();
  }
}
