package io.spillway.settings;

import io.spillway.placement.Ceiling;

/** One entry of yarn.nodemanager.local-dirs. */
public final class LocalDir {
  /** Spelled as YARN spells it in LOCAL_DIRS. */
  public final String path;

  public final boolean flash;
  public final Ceiling ceiling;

  LocalDir(String path, boolean flash, Ceiling ceiling) {
    this.path = path;
    this.flash = flash;
    this.ceiling = ceiling;
  }

  public String appDir(String user, String appId) {
    return path + "/usercache/" + user + "/appcache/" + appId;
  }
}
