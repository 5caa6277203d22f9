package io.spillway.agent.file;

import io.spillway.agent.client.Quietly;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;

/** Copies a file's bytes, for a rescue or a move. */
final class Copies {
  private static final int BUFFER_BYTES = 256 << 10;

  private Copies() {}

  /** Copies the start of a file, with its permissions, and returns the copy still open. */
  static FileOutputStream copy(File original, File copy, long bytes, boolean append)
      throws IOException {
    // Streams, since a channel would fail if the task's thread had been interrupted.
    try (InputStream in = new FileInputStream(original)) {
      return copy(original, in, copy, bytes, append);
    }
  }

  /** Does the same from a stream of the original, which it leaves open. */
  static FileOutputStream copy(
      File original, InputStream source, File copy, long bytes, boolean append) throws IOException {
    FileOutputStream out = new FileOutputStream(copy, append);
    try {
      DataInputStream in = new DataInputStream(source);
      copyPermissions(original, copy);
      byte[] buffer = new byte[(int) Math.min(bytes, BUFFER_BYTES)];
      for (long left = bytes; left > 0; left -= buffer.length) {
        int chunk = (int) Math.min(left, buffer.length);
        in.readFully(buffer, 0, chunk);
        out.write(buffer, 0, chunk);
      }
      return out;
    } catch (IOException | SecurityException e) {
      Quietly.close(out);
      throw e;
    }
  }

  static void copyPermissions(File from, File to) throws IOException {
    Files.setPosixFilePermissions(to.toPath(), Files.getPosixFilePermissions(from.toPath()));
  }
}
