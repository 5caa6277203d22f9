package io.spillway.testing;

import io.spillway.store.Stamp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Lays a file out as an agent would have. */
public final class Placed {
  private Placed() {}

  /** Writes the bytes in this dir, under this mounting, and makes the name a link to them. */
  public static void write(Path name, Path dir, long mount, byte[] bytes) throws IOException {
    Path stored = dir.resolve(name.getFileName() + "" + new Stamp("a", mount, bytes.length));
    Files.createSymbolicLink(name, Files.write(stored, bytes));
  }
}
