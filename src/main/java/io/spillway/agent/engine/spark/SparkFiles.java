package io.spillway.agent.engine.spark;

import static java.util.Objects.requireNonNull;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.file.DeferredStream;
import io.spillway.agent.file.NewFile;
import io.spillway.agent.file.PlacedStream;
import io.spillway.agent.file.Placer;
import io.spillway.agent.weave.Guard;
import io.spillway.protocol.Kind;
import io.spillway.reflect.Reflect;
import io.spillway.store.Store;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Places Spark's files. Every reader computes a file's name from a hash, so the name stays where
 * Spark put it, and becomes a link once the file is whole.
 */
final class SparkFiles {
  final Placer placer;
  final SparkOutputs outputs;

  /** The cached blocks that may lie behind links, by Spark's name for the block. */
  private final Map<String, File> cached = new ConcurrentHashMap<>();

  /** The names of the files that look like spills, and are known to be output. */
  private final Set<String> earlyOutputs = ConcurrentHashMap.newKeySet();

  private volatile boolean pushes;

  SparkFiles(Placer placer) {
    this.placer = placer;
    outputs = new SparkOutputs(placer);
  }

  /** The same path as a file of ours, or null if it is not one that we place. */
  @Nullable BlockFile wrap(File file) {
    Kind kind = SparkNames.kindOf(file.getName());
    if (kind == null || SparkNames.blockManagerOf(file) == null || !placer.canPlace(file)) {
      return null;
    }
    if (kind == Kind.OUTPUT) {
      outputs.touch(file);
    }
    return new BlockFile(file.getPath(), kind, this);
  }

  @Nullable FileOutputStream open(BlockFile block, boolean append) throws IOException {
    if (append && (block.written != null || block.deferred != null)) {
      // Spark reopens a file only to cut a failed write off it, before it deletes the file.
      return new FileOutputStream(block.toPath().toFile(), true);
    }
    if (block.isUnusedPartition() && !placer.dirs.isObserving()) {
      DeferredStream deferred = new DeferredStream(() -> placeLater(block));
      block.deferred = deferred;
      return deferred;
    }
    return place(block, append);
  }

  private FileOutputStream placeLater(BlockFile partition) throws IOException {
    FileOutputStream out = null;
    try {
      out = place(partition, true);
    } catch (RuntimeException | LinkageError e) {
      Guard.failed(e, "a partition file");
    }
    return out != null ? out : new FileOutputStream(partition.toPath().toFile(), true);
  }

  private @Nullable FileOutputStream place(BlockFile block, boolean append) throws IOException {
    Object maker = block.maker;
    block.maker = null;
    if (maker != null && block.kind != Kind.PARTITION) {
      Reflect.call(maker, "createWorldReadableFile", block);
    }
    NewFile.Proof proof = block.kind == Kind.PARTITION ? NewFile.Proof.WRITER : NewFile.Proof.STAMP;
    NewFile file = new NewFile(block, block.kind, storedPathOf(block), proof);
    file.nameIsFree = block.isUnusedPartition();
    block.used = true;
    PlacedStream out = placer.open(file, 0, append);
    block.written = out;
    created(block);
    return out;
  }

  /** Gives a finished file a new name. Returns false if Spark should do that itself. */
  boolean move(File from, File to) throws IOException {
    BlockFile block = wrap(to);
    if (block == null || !placer.canPlace(from)) {
      return false;
    }
    placer.links.move(from, to, storedPathOf(to));
    created(block);
    if (!earlyOutputs.remove(from.getName()) && block.kind == Kind.OUTPUT) {
      placer.links.reportPromoted(to);
    }
    return true;
  }

  boolean delete(File file, Kind kind) {
    cached.remove(file.getName());
    earlyOutputs.remove(file.getName());
    return placer.links.delete(file, kind);
  }

  void markAsOutput(BlockFile spill) {
    spill.kind = Kind.OUTPUT;
    earlyOutputs.add(spill.getName());
  }

  /**
   * Lets the NodeManager's shuffle service write merged files in this application's dirs on flash.
   */
  void openMergedDirs() {
    pushes = true;
    keepMergedDirs();
  }

  /** Makes those dirs again on a drive that has been emptied. */
  void keepMergedDirs() {
    for (int volume = 0; pushes && volume < placer.dirs.count(); volume++) {
      File dir = new File(placer.dirs.appDir(volume), Store.MERGED_DIR);
      try {
        boolean given = (AppDirs.bit(volume) & placer.dirs.writable & placer.dirs.flash) != 0;
        if (given && !dir.isDirectory() && dir.mkdir()) {
          Files.setPosixFilePermissions(dir.toPath(), PosixFilePermissions.fromString("rwxrwx---"));
        }
      } catch (IOException e) { // The service then leaves its files on the hard disks.
        dir.delete();
      }
    }
  }

  boolean isCachedAndLost(String block) {
    File name = cached.get(block);
    return name != null && placer.reads.isLost(name);
  }

  private void created(BlockFile block) {
    if (block.kind == Kind.CACHE) {
      cached.put(block.getName(), new File(block.getPath()));
    }
  }

  private String storedPathOf(File name) {
    String link = SparkNames.finalPath(requireNonNull(placer.dirs.relativePathOf(name)));
    return Store.pathOf(placer.dirs.containerId, link, SparkNames.groupOf(name.getName()));
  }
}
