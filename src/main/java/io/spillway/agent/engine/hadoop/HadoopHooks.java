package io.spillway.agent.engine.hadoop;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.file.Links;
import io.spillway.agent.file.NewFile;
import io.spillway.agent.file.Placer;
import io.spillway.fetch.Block;
import io.spillway.protocol.Kind;
import io.spillway.reflect.Reflect;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * What Hadoop's allocator and local filesystem call once they are hooked. A file's bytes lie under
 * the same path as its name, on another volume, so that whoever deletes a dir from every local dir,
 * as Tez does after a DAG, deletes them too.
 */
public final class HadoopHooks {
  private static final Allocations ALLOCATIONS = new Allocations();

  private HadoopHooks() {}

  public static @Nullable Object pathForWrite(
      Object allocator, String path, long sizeBytes, Object conf, boolean checkWrite)
      throws IOException {
    String name = withoutRoot(path);
    if (placer().dirs.isObserving() || HadoopNames.kindOf(name) == null || name.contains(":")) {
      return null;
    }
    return ALLOCATIONS.allocate(dirsOf(allocator, conf), name, sizeBytes, checkWrite);
  }

  /**
   * Serves Tez's local fetch, which looks an output up, reads only its index, and opens it later. A
   * loss must show here, since only a failed fetch makes Tez run the producer again.
   *
   * <p>It also finds output that lies on flash under its own name. That was written before this
   * version of Spillway was installed, and flash is no longer among the task's local dirs.
   */
  public static @Nullable Object pathToRead(Object allocator, String path, Object conf)
      throws IOException {
    String name = withoutRoot(path);
    AppDirs dirs = placer().dirs;
    Object[] known = HadoopNames.kindOf(name) == null ? new Object[0] : dirsOf(allocator, conf);
    for (Object dir : known) {
      File file = new File(dir.toString(), name);
      // Flash comes last, since it may hang.
      if (dirs.relativePathOf(file) == null || Files.exists(file.toPath(), NOFOLLOW_LINKS)) {
        placer().reads.check(file);
        return null;
      }
    }
    for (int volume = 0; known.length > 0 && volume < dirs.count(); volume++) {
      File file = new File(dirs.appDir(volume), name);
      if (dirs.isFlash(volume) && file.isFile()) {
        return Reflect.create(known[0].getClass(), file.getPath());
      }
    }
    return null;
  }

  public static @Nullable FileOutputStream open(File file) throws IOException {
    return open(file, false);
  }

  public static @Nullable FileOutputStream open(File file, boolean append) throws IOException {
    Kind kind = kindOf(file);
    kind = kind == Kind.SPILL && TezHooks.isUnmerged(file) ? Kind.OUTPUT : kind;
    return kind == null ? null : place(file, kind, NewFile.Proof.CHECKSUMS, append);
  }

  public static @Nullable FileOutputStream openUploadBuffer(File file) throws IOException {
    return place(file, Kind.OTHER, NewFile.Proof.SYNC, false);
  }

  public static @Nullable FileInputStream read(File file) throws IOException {
    Block block = TezHooks.takeBlockOf(file);
    return block != null && file.getName().equals(HadoopNames.OUTPUT) && kindOf(file) != null
        ? placer().blocks().open(block)
        : placer().reads.open(file, false);
  }

  public static @Nullable Boolean delete(File file) {
    Kind kind = kindOf(file);
    File target = kind == Kind.SPILL ? placer().links.target(file) : null;
    kind = target != null && HadoopNames.isUnmerged(target.getName()) ? Kind.OUTPUT : kind;
    return kind == null ? null : Boolean.valueOf(placer().links.delete(file, kind));
  }

  public static Boolean deleteUploadBuffer(File file) {
    return placer().links.delete(file, Kind.OTHER);
  }

  /** Frees what the name that is being replaced leads to. */
  public static @Nullable Boolean rename(File from, File to) {
    Links links = placer().links;
    Kind kind = kindOf(to);
    File replaced = kind == null || from.equals(to) ? null : links.target(to);
    if (kind == null || replaced == null) {
      return null;
    }
    boolean renamed = from.renameTo(to);
    if (renamed) {
      links.delete(replaced, kind);
    }
    return renamed;
  }

  public static @Nullable Boolean renameSpill(File from, File to) throws IOException {
    Placer placer = placer();
    String path = placer.dirs.relativePathOf(to);
    Kind kind = HadoopNames.kindOf(path);
    if (path == null || kind == null || kindOf(from) == null || to.exists()) {
      return null;
    }
    placer.links.move(from, to, path);
    if (kind == Kind.OUTPUT) {
      placer.links.reportPromoted(to);
    }
    return true;
  }

  private static @Nullable FileOutputStream place(
      File file, Kind kind, NewFile.Proof proof, boolean append) throws IOException {
    Placer placer = placer();
    String path = placer.dirs.relativePathOf(file);
    if (path == null || !placer.canPlace(file)) {
      return null;
    }
    long hint = ALLOCATIONS.takeHint(file.getPath());
    boolean unmerged = kind == Kind.OUTPUT && HadoopNames.kindOf(path) == Kind.SPILL;
    return placer.open(
        new NewFile(file, kind, unmerged ? path + HadoopNames.UNMERGED : path, proof),
        hint,
        append);
  }

  private static @Nullable Kind kindOf(File file) {
    return HadoopNames.kindOf(placer().dirs.relativePathOf(file));
  }

  /** The dirs that passed Hadoop's check, which are the only ones that it will search later. */
  private static Object[] dirsOf(Object allocator, Object conf) throws IOException {
    return (Object[]) Reflect.field(Reflect.call(allocator, "confChanged", conf), "localDirs");
  }

  private static String withoutRoot(String path) {
    return path.startsWith("/") ? path.substring(1) : path;
  }

  private static Placer placer() {
    return HadoopEngine.placer();
  }
}
