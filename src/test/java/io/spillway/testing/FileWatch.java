package io.spillway.testing;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import io.spillway.store.Stamp;
import io.spillway.volume.Dirs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/** Records, from the filesystem alone, the real files that appear under a dir and their sizes. */
public final class FileWatch implements AutoCloseable {
  private final Path dir;
  private final Map<Object, Seen> seen = new ConcurrentHashMap<>();
  private final Thread thread = new Thread(this::watch, "file-watch");
  private volatile long peakBytes;
  private volatile long peakFilesystemBytes;
  private volatile boolean closed;

  private static final class Seen {
    final Set<String> names = ConcurrentHashMap.newKeySet();
    volatile long bytes;
  }

  public FileWatch(Path dir) {
    this.dir = dir;
    thread.setDaemon(true);
    thread.start();
  }

  /** Regular files under a dir, which may be changing. Links are not followed. */
  public static Map<Path, BasicFileAttributes> filesUnder(Path dir) {
    Map<Path, BasicFileAttributes> files = new TreeMap<>();
    Dirs.forEachChild(
        dir,
        child -> {
          try {
            BasicFileAttributes found =
                Files.readAttributes(child, BasicFileAttributes.class, NOFOLLOW_LINKS);
            if (found.isRegularFile()) {
              files.put(child, found);
            }
            files.putAll(filesUnder(child));
          } catch (IOException deleted) {
            // It was there when the dir was listed.
          }
        });
    return files;
  }

  /**
   * The sum of the largest sizes seen of the files that have had this in their path, stamp aside.
   */
  public long bytesOf(String regex) {
    Pattern pattern = Pattern.compile(regex);
    return seen.values().stream()
        .filter(file -> file.names.stream().anyMatch(pattern.asPredicate()))
        .mapToLong(file -> file.bytes)
        .sum();
  }

  /** The most that the dir's files have held at once. */
  public long peakBytes() {
    return peakBytes;
  }

  public long peakFilesystemBytes() {
    return peakFilesystemBytes;
  }

  @Override
  public void close() {
    closed = true;
    Uninterruptibles.joinUninterruptibly(thread);
  }

  private void watch() {
    while (!closed) {
      Map<Path, BasicFileAttributes> files = filesUnder(dir);
      files.forEach(this::record);
      // A file that went while the others were listed may have made room for them.
      files.keySet().removeIf(path -> !Files.exists(path));
      peakBytes =
          Math.max(peakBytes, files.values().stream().mapToLong(BasicFileAttributes::size).sum());
      long used = dir.toFile().getTotalSpace() - dir.toFile().getUsableSpace();
      peakFilesystemBytes = Math.max(peakFilesystemBytes, used);
      LockSupport.parkNanos(MILLISECONDS.toNanos(25));
    }
  }

  // By name and by inode, so that a file moved to output/ counts once.
  private void record(Path path, BasicFileAttributes file) {
    Seen entry = seen.get(path);
    if (entry == null) {
      entry =
          seen.values().stream()
              .filter(old -> file.size() > 0 && old.names.contains(identity(file)))
              .findAny()
              .orElseGet(Seen::new);
    }
    if (entry.names.isEmpty()) {
      seen.put(path, entry);
    }
    String name = path.toString();
    entry.names.add(Stamp.of(name) == null ? name : Stamp.removeFrom(name));
    entry.names.add(identity(file));
    entry.bytes = Math.max(entry.bytes, file.size());
  }

  private static String identity(BasicFileAttributes file) {
    return file.fileKey() + "@" + file.lastModifiedTime().to(NANOSECONDS);
  }
}
