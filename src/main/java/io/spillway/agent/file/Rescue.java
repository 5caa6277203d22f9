package io.spillway.agent.file;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.client.Lease;
import io.spillway.agent.client.Quietly;
import io.spillway.store.Stamp;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.InvalidPathException;

/**
 * Moves an open file to a hard disk. The copy is whole before it takes the original's place, and
 * the original is untouched until then.
 */
final class Rescue {
  /** Open on the copy, at its end. */
  final FileOutputStream out;

  final Lease lease;

  private Rescue(FileOutputStream out, Lease lease) {
    this.out = out;
    this.lease = lease;
  }

  /** Copies the first {@code goodBytes}, trying each of the other hard disks at most once. */
  static Rescue run(Placer placer, Location location, Lease from, long goodBytes, boolean append)
      throws IOException {
    IOException failure = new IOException("No hard disk could take " + location.path());
    long untried = placer.dirs.writableHdds() & ~AppDirs.bit(from.volume);
    for (Lease to; untried != 0 && (to = from.successor(goodBytes, untried)) != null; ) {
      untried &= ~AppDirs.bit(to.volume);
      File copy = null;
      FileOutputStream out = null;
      try {
        copy = placer.newStoredFile(to.volume, location.file.storedPath, Stamp.NO_LENGTH);
        out = Copies.copy(location.path(), copy, goodBytes, append);
        location.switchTo(copy);
        to.settle(goodBytes, 0);
        placer.leases.count(goodBytes);
        placer.diagnostics.debug("rescued", location.file.kind, location.file.name, copy);
        return new Rescue(out, to);
      } catch (IOException | SecurityException | InvalidPathException e) {
        failure.addSuppressed(e);
        Quietly.close(out);
        if (copy != null) {
          copy.delete();
        }
        to.leave();
      }
    }
    throw failure;
  }
}
