package io.spillway.window;

import io.spillway.settings.LocalDir;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A path in some application's dir, taken apart. */
final class AppPath {
  private static final String USERS = "/usercache/";
  private static final String APPS = "/appcache/";

  final int volume;
  final String user;
  final String appId;

  /** The path within the application's dir. */
  final String rest;

  private AppPath(int volume, String user, String appId, String rest) {
    this.volume = volume;
    this.user = user;
    this.appId = appId;
    this.rest = rest;
  }

  /** Returns null for a path elsewhere. It runs for every fetch, so it uses no pattern. */
  static @Nullable AppPath of(String path, List<LocalDir> dirs) {
    for (int volume = 0; volume < dirs.size(); volume++) {
      LocalDir dir = dirs.get(volume);
      String root = isUnder(path, dir.path) ? dir.path : dir.realPath;
      if (isUnder(path, root)) {
        int user = root.length() + USERS.length();
        int userEnd = path.indexOf('/', user);
        int appEnd = path.indexOf('/', userEnd + APPS.length());
        return userEnd < 0 || appEnd < 0 || !path.startsWith(APPS, userEnd)
            ? null
            : new AppPath(
                volume,
                path.substring(user, userEnd),
                path.substring(userEnd + APPS.length(), appEnd),
                path.substring(appEnd + 1));
      }
    }
    return null;
  }

  boolean isOfSameApplicationAs(AppPath other) {
    return appId.equals(other.appId) && user.equals(other.user);
  }

  private static boolean isUnder(String path, String localDir) {
    return path.startsWith(localDir) && path.startsWith(USERS, localDir.length());
  }
}
