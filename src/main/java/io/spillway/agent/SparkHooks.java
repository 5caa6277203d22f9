package io.spillway.agent;

import io.spillway.protocol.Fault;
import io.spillway.protocol.Kind;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;

/** What Spark's classes call once they are hooked. Only JDK types cross here. */
public final class SparkHooks {
  private SparkHooks() {}

  public static String[] localDirs(String[] dirs) {
    return Agent.get().spark.withoutFlash(dirs);
  }

  public static File blockFile(File file) {
    return Agent.get().spark.wrap(file);
  }

  public static Object partitionFile(Object file) {
    if (file instanceof BlockFile) {
      ((BlockFile) file).kind = Kind.PARTITION;
    }
    return file;
  }

  public static File writtenPartition(File file) throws IOException {
    return file instanceof BlockFile ? Agent.get().spark.writtenPartition((BlockFile) file) : file;
  }

  public static FileOutputStream open(File file) throws IOException {
    return open(file, false);
  }

  public static FileOutputStream open(File file, boolean append) throws IOException {
    Agent agent = Agent.get();
    try {
      if (file instanceof BlockFile) {
        return agent.spark.open((BlockFile) file, append);
      }
    } catch (RuntimeException | LinkageError e) {
      agent.client.report(Fault.HOOK_THREW);
    }
    return new FileOutputStream(file, append);
  }

  public static FileOutputStream openFetched(File file) throws IOException {
    if (file instanceof BlockFile) {
      ((BlockFile) file).kind = Kind.FETCH;
    }
    return open(file);
  }

  public static boolean deleteIfExists(Path path) throws IOException {
    return Agent.get().links.delete(path.toFile(), Kind.SPILL) || Files.deleteIfExists(path);
  }

  public static Path move(Path from, Path to, CopyOption[] options) throws IOException {
    if (Arrays.asList(options).contains(StandardCopyOption.REPLACE_EXISTING)) {
      deleteIfExists(to);
    }
    moveFile(from.toFile(), to.toFile());
    return to;
  }

  public static void moveFile(Object utils, File from, File to) throws IOException {
    moveFile(from, to);
  }

  public static void moveFile(File from, File to) throws IOException {
    Agent.get().spark.move(from, to);
  }
}
