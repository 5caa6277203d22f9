package io.spillway.agent.file;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.spillway.agent.client.Quietly;
import io.spillway.store.Mount;
import io.spillway.store.Stamp;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;

/** Where the bytes of an open file are. It ties them to the file's name, wherever they move. */
final class Location {
  /** Another thread may delete an empty dir between our making it and our using it. */
  private static final int TRIES_TO_CREATE = 3;

  final NewFile file;
  private final Placer placer;

  /** The file's own name, if that is on the hard disk that was chosen for it. */
  private volatile File path;

  Location(NewFile file, Placer placer) {
    this.file = file;
    this.placer = placer;
    path = file.name;
  }

  File path() {
    return path;
  }

  /** Creates the file on this volume. */
  FileOutputStream create(int volume, boolean append) throws IOException {
    File name = file.name;
    if (volume == placer.dirs.volumeOf(name.getPath()) && file.proof != NewFile.Proof.WRITER) {
      return new FileOutputStream(name, append);
    }
    File stored = null;
    FileOutputStream out = null;
    for (int tries = 1; out == null || stored == null; tries++) {
      stored = placer.newStoredFile(volume, file.storedPath, Stamp.NO_LENGTH);
      try {
        out = new FileOutputStream(stored, append);
      } catch (FileNotFoundException e) {
        if (tries == TRIES_TO_CREATE) {
          throw e;
        }
      }
    }
    try {
      if (!file.nameIsFree && name.exists()) {
        // The engine made it, empty, with the mode that its readers need.
        Copies.copyPermissions(name, stored);
        Files.delete(name.toPath());
      }
      if (file.isLinkedWhileOpen()) {
        Links.create(name, stored);
      }
    } catch (IOException | RuntimeException e) {
      Quietly.close(out);
      stored.delete();
      throw new IOException(e);
    }
    path = stored;
    return out;
  }

  /** Makes a whole copy the file, and lets go of the original. */
  void switchTo(File copy) throws IOException {
    checkMount();
    if (isAtItsName()) {
      // Its disk is full, so the link can be made only from the room that this frees.
      Files.delete(path.toPath());
      if (file.isLinkedWhileOpen()) {
        Links.create(file.name, copy);
      }
    } else {
      if (file.isLinkedWhileOpen()) {
        placer.links.retarget(file.name, path, copy);
      }
      Links.deleteStored(path);
    }
    path = copy;
  }

  /** Whether a crash could change the file with no reader able to tell. */
  boolean needsSync() {
    if (!placer.dirs.isFlash(placer.dirs.volumeOf(path.getPath()))) {
      return false;
    }
    return file.proof == NewFile.Proof.SYNC
        || (file.proof != NewFile.Proof.CHECKSUMS && Drives.stampOf(path).mount == Mount.UNKNOWN);
  }

  /** Puts the length in the stored file's name, if its readers go by that. */
  void stamp(long length) throws IOException {
    // Flink also closes files while it cleans up, where it does not expect an error.
    if (file.proof != NewFile.Proof.MOUNT) {
      checkMount();
    }
    if (needsLink()) {
      Stamp stamp = Drives.stampOf(path).withLength(length);
      File stamped = new File(Stamp.removeFrom(path.getPath()) + stamp);
      Files.move(path.toPath(), stamped.toPath(), ATOMIC_MOVE);
      path = stamped;
    }
  }

  /** Lets readers find a closed file. */
  void publish() throws IOException {
    if (!needsLink()) {
      return;
    }
    try {
      Links.create(file.name, path);
    } catch (IOException | SecurityException e) {
      Files.move(path.toPath(), file.name.toPath());
      path = file.name;
    }
  }

  /** Deletes a file that is not whole, unless its engine can reach it to do so. */
  void discard() {
    if (needsLink()) {
      placer.links.delete(path, file.kind);
    }
  }

  private boolean needsLink() {
    return file.proof == NewFile.Proof.STAMP && !isAtItsName();
  }

  private boolean isAtItsName() {
    return path.equals(file.name);
  }

  private void checkMount() throws FileNotFoundException {
    if (!isAtItsName()) {
      int volume = placer.dirs.volumeOf(path.getPath());
      Drives.stampOf(path).checkMount(path, placer.drives.mountOf(volume));
    }
  }
}
