package io.spillway.agent;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.attribute.BasicFileAttributes;
import org.jspecify.annotations.Nullable;

/** The anchor of a file that Hadoop or Tez knows by its real path. A rescue leaves a link there. */
final class AllocatedName implements Anchor {
  private final File name;
  private final AppDirs dirs;
  private final @Nullable Object identity;

  /** Null on a hard disk. */
  private final @Nullable LinkReserve reserve;

  /** Whether the reserve is keeping a link for this file. */
  private boolean open;

  private AllocatedName(File name, AppDirs dirs, @Nullable LinkReserve reserve) {
    this.name = name;
    this.dirs = dirs;
    this.reserve = reserve;
    identity = reserve == null ? null : identityOf(name);
  }

  static Anchor ofOpened(File name, AppDirs dirs, @Nullable LinkReserve reserve) {
    AllocatedName anchor = new AllocatedName(name, dirs, reserve);
    if (reserve != null) {
      reserve.opened();
      anchor.open = true;
    }
    return anchor;
  }

  static Anchor ofFinished(File name, AppDirs dirs, LinkReserve reserve) {
    reserve.fill();
    return new AllocatedName(name, dirs, reserve);
  }

  @Override
  public File location() throws IOException {
    if (identity == null || !identity.equals(identityOf(name))) {
      throw new FileNotFoundException(name + " is no longer the file that was opened");
    }
    return name;
  }

  @Override
  public File newLocation(int hdd) {
    return dirs.newRescuedFile(hdd);
  }

  @Override
  public void switchTo(File copy) throws IOException {
    requireNonNull(reserve).redirect(location(), copy);
    closed(0);
  }

  @Override
  public void closed(long sizeBytes) {
    if (open) {
      open = false;
      requireNonNull(reserve).closed();
    }
  }

  private static @Nullable Object identityOf(File file) {
    try {
      BasicFileAttributes attributes =
          Files.readAttributes(file.toPath(), BasicFileAttributes.class, NOFOLLOW_LINKS);
      return attributes.isRegularFile() ? attributes.fileKey() : null;
    } catch (IOException | InvalidPathException e) {
      return null;
    }
  }
}
