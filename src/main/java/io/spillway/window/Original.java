package io.spillway.window;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.settings.LocalDir;
import io.spillway.volume.Dirs;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An output that lies on a hard disk, by its path in its application's dir. */
public final class Original {
  private static final Pattern PATH = Pattern.compile("\\w[\\w.+-]*+(?:/\\w[\\w.+-]*+){0,16}+");

  final String appId;
  final String user;
  final int volume;
  private final Path userCaches;
  private final Path path;

  /** Tells a file from any that had its name before, by what its owner cannot set. */
  static final class Version {
    // Twice the steps in which filesystems keep a file's time of change.
    private static final long FINE_CLOCK_MILLIS = 20;
    private static final long COARSE_CLOCK_MILLIS = 2000;

    final long inode;
    final long sizeBytes;
    final long changedAtMicros;

    Version(long inode, long sizeBytes, long changedAtMicros) {
      this.inode = inode;
      this.sizeBytes = sizeBytes;
      this.changedAtMicros = changedAtMicros;
    }

    /** Whether it is so old that a change from now on would get a later time. */
    boolean isSettled() {
      boolean inWholeSeconds = changedAtMicros % SECONDS.toMicros(1) == 0;
      long ageMillis = System.currentTimeMillis() - TimeUnit.MICROSECONDS.toMillis(changedAtMicros);
      return ageMillis >= (inWholeSeconds ? COARSE_CLOCK_MILLIS : FINE_CLOCK_MILLIS);
    }

    boolean isSameAs(Version other) {
      return inode == other.inode
          && sizeBytes == other.sizeBytes
          && changedAtMicros == other.changedAtMicros;
    }
  }

  Original(String appId, String user, int volume, String localDir, String path) {
    this.appId = appId;
    this.user = user;
    this.volume = volume;
    this.userCaches = Paths.get(localDir, "usercache");
    this.path = Paths.get(user, "appcache", appId, path);
  }

  /** Returns null for a path that no engine makes, such as one that leaves the dir. */
  static @Nullable Original of(String appId, String user, int volume, LocalDir dir, String path) {
    return dir.flash || !PATH.matcher(path).matches()
        ? null
        : new Original(appId, user, volume, dir.path, path);
  }

  Version version() throws IOException {
    Map<String, Object> found =
        Files.readAttributes(userCaches.resolve(path), "unix:ino,size,ctime", NOFOLLOW_LINKS);
    return new Version(
        (Long) requireNonNull(found.get("ino")),
        (Long) requireNonNull(found.get("size")),
        ((FileTime) requireNonNull(found.get("ctime"))).to(TimeUnit.MICROSECONDS));
  }

  /**
   * Opens it without following a link at any step. The NodeManager can read every application's
   * output, and a container can put a link anywhere in its own dir at any moment.
   */
  FileChannel open(Set<OpenOption> options) throws IOException {
    Set<OpenOption> all = new HashSet<>(options);
    Collections.addAll(all, StandardOpenOption.READ, NOFOLLOW_LINKS);
    try (SecureDirectoryStream<Path> dir =
        Dirs.openWithoutLinks(userCaches, requireNonNull(path.getParent()))) {
      return (FileChannel) dir.newByteChannel(path.getFileName(), all);
    }
  }
}
