package io.spillway.nodemanager.engine;

import static java.util.Objects.requireNonNull;

import io.spillway.placement.Health;
import io.spillway.placement.Ledger;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Settings;
import io.spillway.store.Mount;
import io.spillway.store.Stamp;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks a file that a shuffle service in this process is about to serve. */
public final class ServedFiles {
  private final Map<Integer, String> flashDirs = new HashMap<>();
  private final Map<Integer, Mount> mounts = new HashMap<>();
  private final Ledger ledger;

  public ServedFiles(Settings settings, Ledger ledger) {
    this.ledger = ledger;
    for (int volume = 0; volume < settings.localDirs.size(); volume++) {
      LocalDir dir = settings.localDirs.get(volume);
      if (dir.flash) {
        flashDirs.put(volume, dir.path + '/');
        mounts.put(volume, new Mount(Paths.get(dir.path)));
      }
    }
  }

  /** Throws an {@link UncheckedIOException} if it is a link to a placed file that is not whole. */
  void check(File name) {
    File stored = targetOf(name);
    Stamp stamp = stored == null ? null : Stamp.of(stored.getPath());
    if (stored == null || stamp == null) {
      return;
    }
    try {
      stamp.check(stored, mountOf(stored));
    } catch (FileNotFoundException e) {
      // Its agent may have just moved it, and has then checked it too.
      if (stored.equals(targetOf(name))) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private long mountOf(File stored) {
    for (Map.Entry<Integer, String> dir : flashDirs.entrySet()) {
      if (stored.getPath().startsWith(dir.getValue())) {
        boolean failed = ledger.status(dir.getKey()).health == Health.FAILED;
        return failed ? Mount.LOST : requireNonNull(mounts.get(dir.getKey())).id();
      }
    }
    return Mount.UNKNOWN;
  }

  private static @Nullable File targetOf(File name) {
    try {
      return Files.readSymbolicLink(name.toPath()).toFile();
    } catch (IOException | InvalidPathException e) {
      return null;
    }
  }
}
