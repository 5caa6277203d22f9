package io.spillway.agent.engine.spark;

import io.spillway.agent.file.DeferredStream;
import io.spillway.agent.file.PlacedStream;
import io.spillway.protocol.Kind;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One of Spark's file names, on a hard disk, whose bytes may lie elsewhere. Spark keeps this object
 * and deletes through it, from more classes than could safely be hooked.
 *
 * <p>Spark takes a missing file for an empty one in several places. So a file that was written
 * exists until it is deleted, and a loss shows when it is read or renamed.
 */
final class BlockFile extends File {
  private static final long serialVersionUID = 1;

  /** What the file is for; its name alone may not say. */
  transient volatile Kind kind;

  /** The stream through which this object's file was written, until it is renamed or deleted. */
  transient volatile @Nullable PlacedStream written;

  /** The stream of a partition, whose bytes may never reach a file. */
  transient volatile @Nullable DeferredStream deferred;

  /** The block manager that has yet to make the file, with the mode that its readers need. */
  transient volatile @Nullable Object maker;

  /** Whether Spark may have made a file of this name. With some settings it makes an empty one. */
  transient volatile boolean used;

  private final transient SparkFiles files;

  BlockFile(String path, Kind kind, SparkFiles files) {
    super(path);
    this.kind = kind;
    this.files = files;
  }

  /** The file from which the bypass writer reads a partition back, if that is still whole. */
  File writtenPartition() throws IOException {
    PlacedStream out = written;
    if (out == null) {
      return this;
    }
    out.requireNoFailure();
    long found = out.path().length();
    if (found != out.length()) {
      throw new IOException(
          "Partition file "
              + out.path()
              + " was lost: it has "
              + found
              + " of its "
              + out.length()
              + " bytes");
    }
    BlockFile partition = new BlockFile(out.path().getPath(), kind, files);
    partition.written = out;
    return partition;
  }

  @Override
  public boolean delete() {
    boolean inMemory = inMemory() != null;
    deferred = null;
    if (inMemory && !used) {
      return true;
    }
    File file = real();
    written = null;
    return files.delete(file, kind);
  }

  @Override
  public boolean exists() {
    return isAwayFromItsName() || super.exists() || files.placer.links.target(this) != null;
  }

  @Override
  public boolean isFile() {
    return isAwayFromItsName() || super.isFile() || files.placer.links.target(this) != null;
  }

  @Override
  public boolean renameTo(File destination) {
    boolean renamed = !files.placer.reads.isLost(this) && super.renameTo(destination);
    if (renamed) {
      written = null;
    }
    return renamed;
  }

  /** Spark keeps an earlier attempt's output if it is as long as its index says. */
  @Override
  public long length() {
    DeferredStream held = inMemory();
    if (held != null) {
      return held.heldBytes();
    }
    return kind == Kind.OUTPUT && files.placer.reads.isLost(this) ? 0 : real().length();
  }

  @Override
  public Path toPath() {
    used = true;
    return real().toPath();
  }

  @Nullable DeferredStream inMemory() {
    DeferredStream out = deferred;
    return out != null && out.isInMemory() ? out : null;
  }

  boolean isUnusedPartition() {
    return kind == Kind.PARTITION && !used;
  }

  private boolean isAwayFromItsName() {
    PlacedStream out = written;
    return inMemory() != null || (out != null && (kind == Kind.PARTITION || !out.isFinished()));
  }

  /** A partition file has no link, since only its own task reads it. */
  private File real() {
    PlacedStream out = written;
    return out != null && kind == Kind.PARTITION ? out.path() : new File(getPath());
  }

  private Object writeReplace() {
    return new File(getPath());
  }
}
