package io.spillway.agent.engine.spark;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.file.Mounting;
import io.spillway.agent.file.Trees;
import io.spillway.agent.process.ProcessTree;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A link to a dir that another process writes in, and that can be pointed at a new dir while that
 * process is paused. The files that exist stay where they are, and get links in the new dir.
 */
final class SwitchedDir {
  final File link;

  private @Nullable File current;
  private @Nullable File next;
  private @Nullable Mounting mounting;

  /** Earlier dirs, until their files have been deleted. */
  private final List<File> earlier = new ArrayList<>();

  SwitchedDir(File link) {
    this.link = link;
  }

  /** The drive that the link leads to, or null if there is no link. */
  @Nullable Mounting mounting() {
    return mounting;
  }

  boolean dangles() {
    return current != null && !current.isDirectory();
  }

  /** Does most of a switch while the writer still runs. */
  void begin(File dir) throws IOException {
    next = dir;
    Files.createDirectories(dir.toPath());
    mirrorInto(dir);
  }

  /** A writer that was paused while it deleted a tree would go on in the old dir. */
  boolean isBeingWalked() {
    try {
      Path real = link.toPath().toRealPath();
      return ProcessTree.descendants().stream()
          .anyMatch(process -> ProcessTree.isWalking(process, real));
    } catch (IOException lost) {
      return false;
    }
  }

  /** Does the rest, once the writer is paused. */
  void finish(Mounting drive) throws IOException {
    File dir = next;
    if (dir == null) {
      return;
    }
    mirrorInto(dir);
    Path staging = Paths.get(link + ".next");
    Files.deleteIfExists(staging);
    Files.move(Files.createSymbolicLink(staging, dir.toPath()), link.toPath(), ATOMIC_MOVE);
    next = current;
    current = dir;
    mounting = drive;
    abandon();
  }

  /** Ends a switch that has not been finished, if there is one. */
  void abandon() {
    if (next != null) {
      earlier.add(next);
    }
    next = null;
  }

  private void mirrorInto(File dir) throws IOException {
    if (current != null) {
      mirror(current, dir);
    }
  }

  /** Deletes the earlier dirs' files whose links the writer has deleted. */
  void sweep() {
    earlier.removeIf(dir -> sweep(dir, link));
  }

  private static void mirror(File from, File to) throws IOException {
    Set<String> names = new HashSet<>(Arrays.asList(AppDirs.namesIn(from)));
    Collections.addAll(names, AppDirs.namesIn(to));
    for (String name : names) {
      File original = new File(from, name);
      File image = new File(to, name);
      BasicFileAttributes found = Trees.attributesOf(original);
      if (found == null) {
        if (Files.isDirectory(image.toPath(), NOFOLLOW_LINKS)) {
          mirror(original, image);
        }
        image.delete();
      } else if (found.isDirectory()) {
        mirror(original, Files.createDirectories(image.toPath()).toFile());
      } else {
        Path target = found.isSymbolicLink() ? targetOf(original) : original.toPath();
        if (target != null && !target.equals(targetOf(image))) {
          image.delete();
          Files.createSymbolicLink(image.toPath(), target);
        }
      }
    }
  }

  /** Returns whether the old file or dir is gone. */
  private static boolean sweep(File old, File shown) {
    BasicFileAttributes found = Trees.attributesOf(old);
    if (found != null && found.isDirectory()) {
      for (String name : AppDirs.namesIn(old)) {
        sweep(new File(old, name), new File(shown, name));
      }
    }
    return found == null || (!old.toPath().equals(targetOf(shown)) && old.delete());
  }

  private static @Nullable Path targetOf(File link) {
    try {
      return Files.readSymbolicLink(link.toPath());
    } catch (IOException e) {
      return null;
    }
  }
}
