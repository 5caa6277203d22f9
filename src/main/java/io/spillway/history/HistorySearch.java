package io.spillway.history;

import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;

/** Finds the history files under a dir. */
public final class HistorySearch extends SimpleFileVisitor<Path> {
  private final Path start;
  private final List<Path> found = new ArrayList<>();

  private HistorySearch(Path start) {
    this.start = start;
  }

  /**
   * Returns the histories under a dir, or the path itself if it is a file. A path that cannot be
   * searched is returned as well, so that reading it fails and it is reported like a bad history.
   */
  public static List<Path> under(Path path) throws IOException {
    HistorySearch search = new HistorySearch(path);
    Files.walkFileTree(path, EnumSet.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, search);
    return search.found;
  }

  @Override
  public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
    // Opening a pipe would block.
    if (!attributes.isOther() && (file.equals(start) || isHistory(file))) {
      found.add(file);
    }
    return FileVisitResult.CONTINUE;
  }

  @Override
  public FileVisitResult visitFileFailed(Path file, IOException failure) {
    // A link back to a dir that is being searched hides no history.
    if (!(failure instanceof FileSystemLoopException)) {
      found.add(file);
    }
    return FileVisitResult.CONTINUE;
  }

  // Names that begin with a dot are skipped, since macOS puts a "._" file beside each copy.
  private static boolean isHistory(Path file) {
    String name = file.getFileName().toString();
    return name.endsWith(HistoryFile.SUFFIX) && !name.startsWith(".");
  }
}
