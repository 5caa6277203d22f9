package io.spillway.agent;

import io.spillway.protocol.Kind;
import java.io.File;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One of Spark's file names, on a hard disk, whose bytes may lie in the store. Spark keeps this
 * object and deletes through it, from more classes than could safely be hooked.
 */
final class BlockFile extends File {
  private static final long serialVersionUID = 1;

  /** What the file is for; its name alone may not say. */
  transient volatile Kind kind;

  /** Where an open or finished partition file is. It has no link: only its own task reads it. */
  transient volatile @Nullable File partition;

  transient volatile long partitionBytes;
  private final transient Links links;

  BlockFile(String path, Kind kind, Links links) {
    super(path);
    this.kind = kind;
    this.links = links;
  }

  /** The name as an ordinary file. */
  File name() {
    return new File(getPath());
  }

  @Override
  public boolean delete() {
    synchronized (links.lockOf(this)) {
      return links.delete(named(), kind);
    }
  }

  @Override
  public boolean exists() {
    boolean found = named().exists();
    if (found || partition != null || links.target(this) == null) {
      return found;
    }
    // The link's drive is lost. Spark computes a cached block again if it is absent, but it would
    // silently skip a shuffle file, which must instead be tried and fail.
    return kind != Kind.CACHE || !delete();
  }

  @Override
  public boolean isFile() {
    return named().isFile() || links.target(this) != null;
  }

  @Override
  public boolean renameTo(File destination) {
    return super.exists() && super.renameTo(destination);
  }

  @Override
  public long length() {
    return named().length();
  }

  @Override
  public Path toPath() {
    return named().toPath();
  }

  private File named() {
    File real = partition;
    return real != null ? real : name();
  }

  private Object writeReplace() {
    return name();
  }
}
