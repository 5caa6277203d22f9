package io.spillway.store;

import java.io.File;
import java.io.FileNotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * The end of the name of every file that Spillway places: {@code +v2_[id]_[mount]}, and {@code
 * _[length]} once the file is finished. The link to the file repeats the stamp on a hard disk, so a
 * fault of the flash drive cannot change what the file is checked against.
 */
public final class Stamp {
  /** The length of a file that is still being written, or that has checksums of its own. */
  public static final long NO_LENGTH = -1;

  private static final String START = "+v2_";

  private final String id;

  /** The {@link Mount#id} under which it was written, or {@link Mount#UNKNOWN} if any will do. */
  public final long mount;

  public final long length;

  /** Takes an id that no other file of the application has, and that has no "_" or "+". */
  public Stamp(String id, long mount, long length) {
    this.id = id;
    this.mount = mount;
    this.length = length;
  }

  /** Returns null if the path is not one of a placed file. */
  public static @Nullable Stamp of(String path) {
    int start = path.lastIndexOf(START);
    if (start < 0 || path.indexOf('/', start) >= 0) {
      return null;
    }
    String[] parts = path.substring(start + START.length()).split("_", 3);
    try {
      long length = parts.length == 3 ? Long.parseLong(parts[2]) : NO_LENGTH;
      return parts.length < 2
          ? null
          : new Stamp(parts[0], Long.parseLong(parts[1], Character.MAX_RADIX), length);
    } catch (NumberFormatException e) {
      return null;
    }
  }

  /** A placed file's path without its stamp. */
  public static String removeFrom(String path) {
    return path.substring(0, path.lastIndexOf(START));
  }

  public Stamp withLength(long bytes) {
    return new Stamp(id, mount, bytes);
  }

  /** Throws unless the file, on a filesystem that is now mounted thus, is what was written. */
  public void check(File file, long currentMount) throws FileNotFoundException {
    checkMount(file, currentMount);
    long found = file.length();
    if (length != NO_LENGTH && found != length) {
      throw new FileNotFoundException(
          file + " was lost: it has " + found + " of its " + length + " bytes");
    }
  }

  public void checkMount(File file, long currentMount) throws FileNotFoundException {
    // A reader that cannot see the kernel's mounts has only the length to go by.
    boolean comparable = mount != Mount.UNKNOWN && currentMount != Mount.UNKNOWN;
    if (currentMount == Mount.LOST || (comparable && mount != currentMount)) {
      throw new FileNotFoundException(
          file + " was lost: its drive has failed or been mounted again since it was written");
    }
  }

  @Override
  public String toString() {
    String unfinished = START + id + '_' + Long.toString(mount, Character.MAX_RADIX);
    return length == NO_LENGTH ? unfinished : unfinished + '_' + length;
  }
}
