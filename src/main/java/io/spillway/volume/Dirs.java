package io.spillway.volume;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.math.LongMath;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Looks into dirs that containers own. It follows no link, and a dir that is gone is empty. */
public final class Dirs {
  private static final int MAX_DEPTH = 32;

  /** A user can make any number of dirs. Those beyond this are summed under one key. */
  private static final int MAX_APPLICATIONS = 20_000;

  private Dirs() {}

  /** Returns whether it has seen all of the dir's children. */
  public static boolean forEachChild(Path dir, Consumer<Path> action) {
    if (!Files.isDirectory(dir, NOFOLLOW_LINKS)) {
      return false;
    }
    // Through ".", so that a pipe put in the dir's place fails to open rather than blocks.
    try (DirectoryStream<Path> children = Files.newDirectoryStream(dir.resolve("."))) {
      for (Path child : children) {
        action.accept(dir.resolve(child.getFileName()));
      }
      return true;
    } catch (IOException | DirectoryIteratorException e) {
      // Deleted meanwhile, or private to its user.
      return false;
    }
  }

  /** Opens a dir under one of the NodeManager's, without following a link at any step. */
  @SuppressWarnings("StreamResourceLeak") // The caller closes it.
  public static SecureDirectoryStream<Path> openWithoutLinks(Path top, Path relative)
      throws IOException {
    SecureDirectoryStream<Path> dir = (SecureDirectoryStream<Path>) Files.newDirectoryStream(top);
    for (Path name : relative) {
      try (SecureDirectoryStream<Path> parent = dir) {
        dir = parent.newDirectoryStream(name, NOFOLLOW_LINKS);
      }
    }
    return dir;
  }

  /** Visits each application's dir under a local dir, with the user in whose cache it lies. */
  public static void forEachApplication(Path localDir, BiConsumer<String, Path> action) {
    forEachChild(
        localDir.resolve("usercache"),
        user ->
            forEachChild(
                user.resolve("appcache"),
                app -> action.accept(user.getFileName().toString(), app)));
  }

  /**
   * The bytes under each "user/application" of a local dir, as far as we may look. It is 0 only for
   * an application that has nothing but empty dirs there.
   */
  public static Map<String, Long> bytesByApplication(Path localDir) {
    Map<String, Long> bytes = new HashMap<>();
    forEachApplication(
        localDir,
        (user, app) -> {
          String key = bytes.size() < MAX_APPLICATIONS ? user + '/' + app.getFileName() : "";
          bytes.merge(key, bytesIn(app, 0), LongMath::saturatedAdd);
        });
    return bytes;
  }

  private static long bytesIn(Path path, int depth) {
    BasicFileAttributes attributes;
    try {
      attributes = Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
    } catch (IOException e) {
      return 0;
    }
    if (!attributes.isDirectory() || depth == MAX_DEPTH) {
      return Math.max(1, attributes.size());
    }
    long[] bytes = {0};
    boolean listed =
        forEachChild(
            path, child -> bytes[0] = LongMath.saturatedAdd(bytes[0], bytesIn(child, depth + 1)));
    // YARN makes a container's dir on every volume, and may close it to us. The ledger knows which
    // is the work dir.
    boolean empty =
        bytes[0] == 0
            && (listed || (depth == 1 && path.getFileName().toString().startsWith("container_")));
    return empty ? 0 : LongMath.saturatedAdd(bytes[0], Math.max(1, attributes.size()));
  }
}
