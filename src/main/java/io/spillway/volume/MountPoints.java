package io.spillway.volume;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toList;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Comparator;
import java.util.List;

/** Tells whether the filesystem that a flash dir lies on is its own drive, or the one beneath. */
final class MountPoints {
  private final Path dir;
  private final List<Path> hardDisks;
  private final Path mounted;
  private final Path configured;

  /** The deepest mount point that the dir has been seen under. */
  private Path deepest = Paths.get("/");

  /** Takes the kernel's table of mounts, and the table of what should be mounted. */
  MountPoints(Path dir, List<Path> hardDisks, Path mounted, Path configured) {
    this.dir = dir;
    this.hardDisks = hardDisks;
    this.mounted = mounted;
    this.configured = configured;
  }

  boolean isDriveMissing() throws IOException {
    List<Path> points = pointsIn(mounted);
    Path own = pointOf(dir, points);
    deepest = own.startsWith(deepest) ? own : deepest;
    Path expected = Files.isReadable(configured) ? pointOf(dir, pointsIn(configured)) : own;
    return own.getParent() == null
        || !own.equals(deepest)
        || !own.startsWith(expected)
        || hardDisks.stream().anyMatch(hdd -> pointOf(hdd, points).equals(own));
  }

  private static Path pointOf(Path path, List<Path> points) {
    return points.stream()
        .filter(path::startsWith)
        .max(Comparator.comparingInt(Path::getNameCount))
        .orElse(Paths.get("/"));
  }

  // In both tables a line's second word is the mount point. Only names in ASCII can matter here.
  private static List<Path> pointsIn(Path table) throws IOException {
    return Files.readAllLines(table, ISO_8859_1).stream()
        .map(Splitter.on(CharMatcher.whitespace()).omitEmptyStrings()::splitToList)
        .filter(words -> words.size() > 1 && !words.get(0).startsWith("#"))
        .map(words -> words.get(1).replace("\\040", " "))
        .filter(CharMatcher.inRange(' ', '~')::matchesAllOf)
        .map(Paths::get)
        .collect(toList());
  }
}
