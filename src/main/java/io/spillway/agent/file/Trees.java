package io.spillway.agent.file;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.spillway.agent.client.AppDirs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Walks dirs that another thread or process may be changing. It follows no link. */
public final class Trees {
  /** A dir is the job's, and can hold any number of files. */
  private static final int MAX_ENTRIES = 20_000;

  private Trees() {}

  /** The bytes of the files under a dir, as far as a bounded walk finds them. */
  static long bytesUnder(File dir) {
    long bytes = 0;
    Deque<File> waiting = new ArrayDeque<>(Collections.singleton(dir));
    for (int entries = 0; !waiting.isEmpty() && entries < MAX_ENTRIES; ) {
      File parent = waiting.remove();
      for (String name : AppDirs.namesIn(parent)) {
        entries++;
        File child = new File(parent, name);
        BasicFileAttributes found = attributesOf(child);
        if (found != null && found.isDirectory()) {
          waiting.add(child);
        } else if (found != null && found.isRegularFile()) {
          bytes += found.size();
        }
      }
    }
    return bytes;
  }

  /** Those of a link itself, or null if nothing has that name. */
  public static @Nullable BasicFileAttributes attributesOf(File file) {
    try {
      return Files.readAttributes(file.toPath(), BasicFileAttributes.class, NOFOLLOW_LINKS);
    } catch (IOException | InvalidPathException e) {
      return null;
    }
  }
}
