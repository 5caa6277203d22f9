package io.spillway.nodemanager;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.stream.Collectors.toList;

import io.spillway.protocol.Store;
import io.spillway.volume.Dirs;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Finds, in one application's stores, the files of finished containers that no link leads to: the
 * shuffle service has deleted the link, or the executor died. A live container frees its own.
 */
final class Orphans {
  private static final Pattern CONTAINER = Pattern.compile("container_[e0-9_]+");
  private static final Pattern BLOCK_MANAGER = Pattern.compile("blockmgr-[0-9a-f-]+");
  private static final Pattern BLOCK_FILE = Pattern.compile("[0-9a-f]+\\+\\w[\\w.-]*\\+[\\w-]+");

  private final List<Path> appDirs;
  private final Predicate<String> isLive;
  private final Consumer<Path> found;

  /** Takes the application's dir on every volume, and who is to hear of each orphan. */
  Orphans(List<Path> appDirs, Predicate<String> isLive, Consumer<Path> found) {
    this.appDirs = appDirs;
    this.isLive = isLive;
    this.found = found;
  }

  void findIn(Path appDir) {
    Dirs.forEachChild(
        appDir.resolve(Store.DIR),
        container -> {
          if (isNamed(container, CONTAINER) && !isLive.test(container.getFileName().toString())) {
            Dirs.forEachChild(container, this::findInBlockStore);
            reportIfEmpty(container);
          }
        });
  }

  private void findInBlockStore(Path store) {
    if (!isNamed(store, BLOCK_MANAGER)) {
      return;
    }
    // Only a definite "no such file" condemns: a dir that cannot be read may still have the link.
    List<Path> homes =
        appDirs.stream()
            .map(appDir -> appDir.resolve(store.getFileName()))
            .filter(home -> !Files.notExists(home, NOFOLLOW_LINKS))
            .collect(toList());
    Dirs.forEachChild(
        store,
        file -> {
          String link = Store.linkOf(file.getFileName().toString());
          if (link != null
              && isNamed(file, BLOCK_FILE)
              && (link.contains("/temp_")
                  || homes.stream()
                      .allMatch(home -> Files.notExists(home.resolve(link), NOFOLLOW_LINKS)))) {
            found.accept(file);
          }
        });
    reportIfEmpty(store);
  }

  // Nothing writes in a finished container's store, so what is empty stays empty.
  private void reportIfEmpty(Path dir) {
    if (!Files.isDirectory(dir, NOFOLLOW_LINKS)) {
      return;
    }
    try (DirectoryStream<Path> children = Files.newDirectoryStream(dir.resolve("."))) {
      if (!children.iterator().hasNext()) {
        found.accept(dir);
      }
    } catch (IOException | DirectoryIteratorException e) {
      // What cannot be listed is not known to be empty.
    }
  }

  private static boolean isNamed(Path path, Pattern pattern) {
    return pattern.matcher(path.getFileName().toString()).matches();
  }
}
