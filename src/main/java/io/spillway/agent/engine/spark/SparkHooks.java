package io.spillway.agent.engine.spark;

import io.spillway.agent.file.DeferredStream;
import io.spillway.protocol.Kind;
import io.spillway.reflect.Reflect;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.CopyOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What Spark's classes call, once they are hooked, to name, write, move and delete files. */
public final class SparkHooks {
  /** Whether the sorted file that this thread is about to write is its task's only one. */
  private static final ThreadLocal<Boolean> IS_ONLY_SORTED_FILE = new ThreadLocal<>();

  private SparkHooks() {}

  public static @Nullable File blockFile(File file) {
    return SparkEngine.files().wrap(file);
  }

  public static Object partitionFile(Object file) {
    if (file instanceof BlockFile) {
      ((BlockFile) file).kind = Kind.PARTITION;
    }
    return file;
  }

  public static @Nullable Object beforeSortedFile(Object sorter, @Nullable Object isLast) {
    IS_ONLY_SORTED_FILE.set(
        Boolean.TRUE.equals(isLast) && ((List<?>) Reflect.field(sorter, "spills")).isEmpty());
    return null;
  }

  /** Spark names it as a spill, and renames it to be the output. */
  public static Object sortedFile(Object file) {
    if (file instanceof BlockFile && Boolean.TRUE.equals(IS_ONLY_SORTED_FILE.get())) {
      SparkEngine.files().markAsOutput((BlockFile) file);
    }
    return file;
  }

  public static String[] willPush(String[] dirs) {
    SparkEngine.files().openMergedDirs();
    return dirs;
  }

  // These three keep each partition's name off its hard disk, where other jobs' I/O would delay it.
  public static Boolean isRandomNameTaken(File file) {
    return false;
  }

  public static @Nullable Object makeWhenOpened(Object blockManager, File file) {
    if (!(file instanceof BlockFile)) {
      return null;
    }
    ((BlockFile) file).maker = blockManager;
    return file;
  }

  public static @Nullable Long lengthAtStart(File file) {
    return file instanceof BlockFile && ((BlockFile) file).isUnusedPartition()
        ? Long.valueOf(0)
        : null;
  }

  public static @Nullable Object committing(Object writer, @Nullable Object none) {
    Object out = Reflect.field(writer, "fos");
    if (out instanceof DeferredStream) {
      ((DeferredStream) out).finishing();
    }
    return null;
  }

  public static File writtenPartition(File file) throws IOException {
    return file instanceof BlockFile ? ((BlockFile) file).writtenPartition() : file;
  }

  public static @Nullable FileOutputStream open(File file) throws IOException {
    return open(file, false);
  }

  public static @Nullable FileOutputStream open(File file, boolean append) throws IOException {
    return file instanceof BlockFile ? SparkEngine.files().open((BlockFile) file, append) : null;
  }

  public static @Nullable FileOutputStream openFetched(File file) throws IOException {
    if (file instanceof BlockFile) {
      ((BlockFile) file).kind = Kind.FETCH;
    }
    return open(file);
  }

  public static @Nullable Boolean deleteIfExists(Path path) {
    return SparkEngine.files().delete(path.toFile(), Kind.SPILL) ? Boolean.TRUE : null;
  }

  public static Boolean deleteFetched(File file) {
    return SparkEngine.files().delete(file, Kind.FETCH);
  }

  public static @Nullable Path move(Path from, Path to, CopyOption[] options) throws IOException {
    if (Arrays.asList(options).contains(StandardCopyOption.REPLACE_EXISTING)) {
      deleteIfExists(to);
    }
    return SparkEngine.files().move(from.toFile(), to.toFile()) ? to : null;
  }

  public static @Nullable Object replaceFile(File from, File to) throws IOException {
    deleteIfExists(to.toPath());
    return moveFile(from, to);
  }

  public static @Nullable Object moveFile(Object utils, File from, File to) throws IOException {
    return moveFile(from, to);
  }

  public static @Nullable Object moveFile(File from, File to) throws IOException {
    return SparkEngine.files().move(from, to) ? to : null;
  }
}
