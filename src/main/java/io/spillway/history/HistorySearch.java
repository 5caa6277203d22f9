package io.spillway.history;

import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the history files under a dir. */
public final class HistorySearch {
  private HistorySearch() {}

  public static List<Path> under(Path path) throws IOException {
    if (Files.notExists(path)) {
      throw new IOException(path + " does not exist.");
    }
    try (Stream<Path> found =
        Files.find(
            path,
            32,
            (file, attributes) ->
                attributes.isRegularFile() && (file.equals(path) || isHistory(file)),
            FileVisitOption.FOLLOW_LINKS)) {
      return found.collect(Collectors.toList());
    }
  }

  // Not the "._" files that macOS puts beside copies.
  private static boolean isHistory(Path file) {
    String name = file.getFileName().toString();
    return name.endsWith(HistoryFile.SUFFIX) && !name.startsWith(".");
  }
}
