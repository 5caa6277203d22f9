package io.spillway.agent.file;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.client.Quietly;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Opens placed files for reading, so that a short or lost one is never taken for a whole one. */
public final class Reads {
  private final AppDirs dirs;
  private final Drives drives;
  private final Links links;

  Reads(AppDirs dirs, Drives drives, Links links) {
    this.dirs = dirs;
    this.drives = drives;
    this.links = links;
  }

  /**
   * Opens a file by its name or by its stored path. Returns null if Spillway has not placed it.
   *
   * @param unchecked whether a loss is thrown as an {@link UncheckedIOException}
   */
  public @Nullable FileInputStream open(File file, boolean unchecked) throws IOException {
    return open(file, storedFileOf(file), unchecked);
  }

  /** The same, for a caller that has just found where the name leads. */
  @Nullable FileInputStream open(File file, @Nullable File target, boolean unchecked)
      throws IOException {
    File stored = target;
    while (stored != null) {
      CheckedInput in = null;
      try {
        in = new CheckedInput(stored, dirs.volumeOf(stored.getPath()), drives, unchecked);
        // After opening, since from then on the file cannot be swapped for what a repair leaves.
        drives.check(stored);
        return in;
      } catch (FileNotFoundException e) {
        Quietly.close(in);
        File movedTo = storedFileOf(file);
        if (stored.equals(movedTo)) {
          throw CheckedInput.thrown(e, unchecked);
        }
        stored = movedTo;
      }
    }
    return null;
  }

  /** Throws if the file is one that Spillway placed and that is no longer whole. */
  public void check(File file) throws IOException {
    Quietly.close(open(file, false));
  }

  public boolean isLost(File file) {
    try {
      check(file);
      return false;
    } catch (IOException e) {
      return true;
    }
  }

  private @Nullable File storedFileOf(File file) {
    return links.isStored(file) ? new File(file.getPath()) : links.target(file);
  }
}
