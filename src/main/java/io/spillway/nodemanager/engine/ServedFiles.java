package io.spillway.nodemanager.engine;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.spillway.placement.Health;
import io.spillway.placement.Ledger;
import io.spillway.protocol.PlacementService;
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
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks a file that a shuffle service in this process is about to serve. */
public final class ServedFiles {
  private static final int MAX_REMEMBERED = 2048;

  private final Map<Integer, String> flashDirs = new HashMap<>();
  private final Map<Integer, Mount> mounts = new HashMap<>();
  private final Ledger ledger;

  /**
   * The outputs that were lately found whole. A later fault of their drive shows in its mount id,
   * and their blocks' lengths come from their indexes.
   */
  private final Cache<String, Whole> lately =
      CacheBuilder.newBuilder()
          .maximumSize(MAX_REMEMBERED)
          .expireAfterWrite(Duration.ofSeconds(1))
          .build();

  private static final class Whole {
    final int volume;
    final long mount;

    Whole(int volume, long mount) {
      this.volume = volume;
      this.mount = mount;
    }
  }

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
    Whole known = lately.getIfPresent(name.getPath());
    if (known != null && known.mount == mountOf(known.volume)) {
      return;
    }
    File stored = targetOf(name);
    Stamp stamp = stored == null ? null : Stamp.of(stored.getPath());
    if (stored == null || stamp == null) {
      return;
    }
    try {
      int volume = flashVolumeOf(stored);
      long mount = mountOf(volume);
      stamp.check(stored, mount);
      if (mount != Mount.UNKNOWN && name.getPath().endsWith(".data")) {
        lately.put(name.getPath(), new Whole(volume, mount));
      }
    } catch (FileNotFoundException e) {
      // Its agent may have just moved it, and has then checked it too.
      if (stored.equals(targetOf(name))) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private long mountOf(int volume) {
    Mount mount = mounts.get(volume);
    if (mount == null) {
      return Mount.UNKNOWN;
    }
    return ledger.status(volume).health == Health.FAILED ? Mount.LOST : mount.id();
  }

  private int flashVolumeOf(File stored) {
    for (Map.Entry<Integer, String> dir : flashDirs.entrySet()) {
      if (stored.getPath().startsWith(dir.getValue())) {
        return dir.getKey();
      }
    }
    return PlacementService.NO_VOLUME;
  }

  private static @Nullable File targetOf(File name) {
    try {
      return Files.readSymbolicLink(name.toPath()).toFile();
    } catch (IOException | InvalidPathException e) {
      return null;
    }
  }
}
