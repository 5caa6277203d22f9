package io.spillway.nodemanager.cleanup;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.stream.Collectors.toList;

import io.spillway.store.Store;
import io.spillway.volume.Dirs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Finds, in one application's {@link Store}, the files of finished containers that no link leads
 * to: a shuffle service has deleted the link, or the container died. A live container frees its
 * own. Where a whole dir holds nothing else, it reports the dir, since each deletion starts a
 * process.
 */
final class Orphans {
  private static final Pattern CONTAINER = Pattern.compile("container_[e0-9_]+");
  private static final Pattern DIR = Pattern.compile("\\w[\\w.-]*");
  private static final Pattern FILE = Pattern.compile("(\\w[\\w.-]*\\+)+[\\w-]+");

  /** A container can make any number of files, which must not fill the NodeManager's heap. */
  private static final int MAX_ORPHANS_IN_DIR = 100_000;

  private final List<Path> hddDirs;
  private final Predicate<String> isLive;
  private final Consumer<Path> found;

  /** Takes the application's dir on every hard disk, and who is to hear of each orphan. */
  Orphans(List<Path> hddDirs, Predicate<String> isLive, Consumer<Path> found) {
    this.hddDirs = hddDirs;
    this.isLive = isLive;
    this.found = found;
  }

  void findIn(Path appDir) {
    for (String version : Arrays.asList(Store.DIR, Store.VERSION_1_DIR)) {
      Dirs.forEachChild(
          appDir.resolve(version),
          container -> {
            if (isNamed(container, CONTAINER)
                && !isLive.test(container.getFileName().toString())
                && holdsOnly(container, this::isOrphanedTop)) {
              found.accept(container);
            }
          });
    }
  }

  private boolean isOrphanedTop(Path top) {
    // Only a definite "no such file" condemns: a dir that cannot be read may still have the link.
    List<Path> homes =
        hddDirs.stream()
            .map(appDir -> appDir.resolve(top.getFileName()))
            .filter(home -> !Files.notExists(home, NOFOLLOW_LINKS))
            .collect(toList());
    return isNamed(top, DIR)
        && holdsOnly(top, child -> isUnlinked(child, homes) || isOrphanedGroup(child, homes));
  }

  private boolean isOrphanedGroup(Path group, List<Path> homes) {
    return group.endsWith(Store.PRIVATE_GROUP)
        || (isNamed(group, DIR) && holdsOnly(group, file -> isUnlinked(file, homes)));
  }

  private static boolean isUnlinked(Path file, List<Path> homes) {
    String link = Store.linkOf(file.getFileName().toString());
    return link != null
        && isNamed(file, FILE)
        && homes.stream().allMatch(home -> Files.notExists(home.resolve(link), NOFOLLOW_LINKS));
  }

  /** Whether all that a dir holds is orphaned. If not, it reports the children that are. */
  private boolean holdsOnly(Path dir, Predicate<Path> isOrphaned) {
    List<Path> orphans = new ArrayList<>();
    boolean[] hasOthers = {false};
    boolean listed =
        Dirs.forEachChild(
            dir,
            child -> {
              if (orphans.size() < MAX_ORPHANS_IN_DIR && isOrphaned.test(child)) {
                orphans.add(child);
              } else {
                hasOthers[0] = true;
              }
            });
    if (listed && !hasOthers[0]) {
      return true;
    }
    orphans.forEach(found);
    return false;
  }

  private static boolean isNamed(Path path, Pattern pattern) {
    return pattern.matcher(path.getFileName().toString()).matches();
  }
}
