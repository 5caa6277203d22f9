package io.spillway.agent;

import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;

/**
 * Moves an open file to a hard disk. The copy is whole before the name leads to it, and the
 * original is untouched until then, so an interruption at any step leaves a whole file under the
 * name.
 */
final class Rescue {
  private static final int BUFFER_BYTES = 256 << 10;

  /** Below this much free space, a failed write is put down to a full drive. */
  private static final long FULL_BYTES = 4 << 20;

  /** Open on the copy, at its end. */
  final FileOutputStream out;

  final Lease lease;

  private Rescue(FileOutputStream out, Lease lease) {
    this.out = out;
    this.lease = lease;
  }

  /** After any other error the bytes already written cannot be trusted, so the task must fail. */
  static boolean isDriveFull(IOException failure, File where) {
    String message = String.valueOf(failure.getMessage());
    return message.contains("No space left")
        || message.contains("quota exceeded")
        // The system's messages follow the locale.
        || (!(failure instanceof ClosedChannelException)
            && where.getTotalSpace() > 0
            && where.getUsableSpace() < FULL_BYTES);
  }

  /** Copies the first {@code goodBytes}, trying each of these hard disks at most once. */
  static Rescue run(Anchor anchor, Lease from, long goodBytes, boolean append, long hdds)
      throws IOException {
    File original = anchor.location();
    IOException failure = new IOException("No hard disk could take " + original);
    long untried = hdds;
    for (Lease to; untried != 0 && (to = from.successor(goodBytes, untried)) != null; ) {
      untried &= ~AppDirs.bit(to.volume);
      File copy = anchor.newLocation(to.volume);
      FileOutputStream out = null;
      try {
        out = copy(original, copy, goodBytes, append);
        anchor.switchTo(copy);
        to.settle(goodBytes, 0);
        return new Rescue(out, to);
      } catch (IOException e) {
        failure.addSuppressed(e);
        Quietly.close(out);
        copy.delete();
        to.leave();
      }
    }
    throw failure;
  }

  /** Copies the start of a file, with its permissions, and returns the copy still open. */
  static FileOutputStream copy(File original, File copy, long bytes, boolean append)
      throws IOException {
    AppDirs.makeDir(copy.getParentFile());
    FileOutputStream out = new FileOutputStream(copy, append);
    // Streams, since a channel would fail if the task's thread had been interrupted.
    try (DataInputStream in = new DataInputStream(new FileInputStream(original))) {
      Links.copyPermissions(original, copy);
      byte[] buffer = new byte[(int) Math.min(bytes, BUFFER_BYTES)];
      for (long left = bytes; left > 0; left -= buffer.length) {
        int chunk = (int) Math.min(left, buffer.length);
        in.readFully(buffer, 0, chunk);
        out.write(buffer, 0, chunk);
      }
      return out;
    } catch (IOException e) {
      Quietly.close(out);
      throw e;
    }
  }
}
