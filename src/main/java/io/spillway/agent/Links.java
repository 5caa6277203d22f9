package io.spillway.agent;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Makes and removes the links that lead from an engine's names into the store. */
final class Links {
  private final AppDirs dirs;
  private final Client client;
  private final Object[] locks = new Object[64];

  Links(AppDirs dirs, Client client) {
    this.dirs = dirs;
    this.client = client;
    for (int lock = 0; lock < locks.length; lock++) {
      locks[lock] = new Object();
    }
  }

  /** Where this name leads if it is one of our links, whether or not anything is there. */
  @Nullable File target(File name) {
    try {
      Path path = new File(name.getPath()).toPath();
      if (!Files.isSymbolicLink(path)) {
        return null;
      }
      String target = Files.readSymbolicLink(path).toString();
      return dirs.isInStore(target) ? new File(target) : null;
    } catch (IOException | InvalidPathException e) {
      return null;
    }
  }

  /** Does what {@link File#delete} does, and also frees whatever our link leads to. */
  boolean delete(File name, Kind kind) {
    File file = new File(name.getPath());
    int volume = dirs.volumeOfManaged(file.getPath());
    if (volume == Message.NO_VOLUME) {
      return file.delete();
    }
    File target = target(file);
    long bytes = target == null && file.isFile() ? file.length() : 0;
    if (!file.delete()) {
      return false;
    }
    if (target != null) {
      delete(target, kind);
    } else if (bytes > 0) {
      client.tell(new Message(Message.Verb.FREED, kind, volume, 0, 0, bytes, 0));
    }
    return true;
  }

  /** Reports that this output was a spill until a rename. */
  void reportPromoted(File output) {
    File target = target(output);
    int volume = dirs.volumeOf((target != null ? target : output).getPath());
    if (volume != Message.NO_VOLUME) {
      client.tell(new Message(Message.Verb.PROMOTED, Kind.SPILL, volume, 0, 0, output.length(), 0));
    }
  }

  /** Held to delete a Spark file, or to point its link elsewhere only if it is still there. */
  Object lockOf(File name) {
    return locks[name.getPath().hashCode() & (locks.length - 1)];
  }

  /** Makes the name a link to the target in one step, by way of a link made at {@code staging}. */
  static void replace(File name, File target, File staging) throws IOException {
    Files.createSymbolicLink(staging.toPath(), target.toPath());
    try {
      Files.move(staging.toPath(), name.toPath(), ATOMIC_MOVE);
    } catch (IOException e) {
      staging.delete();
      throw e;
    }
  }

  static void copyPermissions(File from, File to) throws IOException {
    Files.setPosixFilePermissions(to.toPath(), Files.getPosixFilePermissions(from.toPath()));
  }
}
