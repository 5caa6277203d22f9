package io.spillway.nodemanager.engine;

import static io.spillway.protocol.PlacementService.NO_VOLUME;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import io.spillway.placement.Ledger;
import io.spillway.placement.Session;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Placement;
import io.spillway.settings.Settings;
import io.spillway.store.Mount;
import io.spillway.store.Stamp;
import io.spillway.store.Store;
import io.spillway.volume.Dirs;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Places the merged files of Spark's push-based shuffle, which the NodeManager itself writes. On
 * flash they lie in a dir that an agent has opened to it, where the application can read them.
 */
public final class MergedFiles {
  /** Each is a few hundred bytes of heap. Any more are left to Spark. */
  private static final int MAX_FILES_OF_APPLICATION = 100_000;

  private final Settings settings;
  private final Ledger ledger;
  private final Map<Integer, Mount> mounts = new HashMap<>();
  private final Map<String, Merging> applications = new ConcurrentHashMap<>();

  /** One application's files. */
  private static final class Merging {
    final Session session;
    final Set<MergedFile> files = ConcurrentHashMap.newKeySet();

    /** The last lease for the names on each hard disk. */
    final Map<Integer, MergeLease> leases = new HashMap<>();

    int lastLease;

    Merging(Session session) {
      this.session = session;
    }
  }

  public MergedFiles(Settings settings, Ledger ledger) {
    this.settings = settings;
    this.ledger = ledger;
    for (int volume = 0; volume < settings.localDirs.size(); volume++) {
      if (settings.localDirs.get(volume).flash) {
        mounts.put(volume, new Mount(Paths.get(settings.localDirs.get(volume).path)));
      }
    }
  }

  /** Takes an empty file that Spark has opened. Returns null if it is left to Spark. */
  @Nullable MergedFile place(String appId, File name, FileChannel opened) {
    Merging application = applications.computeIfAbsent(appId, this::start);
    int home =
        application == null || application.session.isClosed()
            ? NO_VOLUME
            : homeOf(name, application.session);
    if (application == null
        || home == NO_VOLUME
        || application.files.size() >= MAX_FILES_OF_APPLICATION) {
      return null;
    }
    MergeLease lease = join(application, home, true);
    MergedFile file = lease.flash ? onFlash(name.toPath(), lease) : null;
    if (lease.flash && file == null) {
      lease.leave();
      lease = join(application, home, false);
    }
    file = file != null ? file : new MergedFile(name.toPath(), lease, opened, null);
    application.files.add(file);
    return file;
  }

  /** Ends the leases of closed files, and frees the files whose names Spark has deleted. */
  public void sweep() {
    applications.values().removeIf(application -> application.session.isClosed());
    for (Merging application : applications.values()) {
      for (Iterator<MergedFile> files = application.files.iterator(); files.hasNext(); ) {
        MergedFile file = files.next();
        if (file.open && !file.channel.isOpen()) {
          file.open = false;
          file.batch.leave();
        }
        if (!file.open && Files.notExists(file.name, NOFOLLOW_LINKS)) {
          files.remove();
          free(file);
        }
      }
    }
  }

  private @Nullable Merging start(String appId) {
    Session session = ledger.openServiceSession(appId);
    return session == null ? null : new Merging(session);
  }

  private int homeOf(File name, Session session) {
    for (int volume = 0; volume < settings.localDirs.size(); volume++) {
      if (!mounts.containsKey(volume) && name.toPath().startsWith(appDir(volume, session))) {
        return volume;
      }
    }
    return NO_VOLUME;
  }

  private MergeLease join(Merging application, int home, boolean mayUseFlash) {
    synchronized (application) {
      MergeLease lease = application.leases.get(home);
      if (lease == null || (lease.flash && !mayUseFlash) || !lease.join()) {
        int id = ++application.lastLease;
        long candidates = 1L << home | (mayUseFlash ? settings.flashVolumes() : 0);
        Placement placed =
            mounts.isEmpty()
                ? Placement.NOWHERE
                : application.session.place(id, Kind.SEQUENTIAL, 0, candidates, home);
        boolean flash = mounts.containsKey(placed.volume);
        lease =
            new MergeLease(application.session, id, flash ? placed : new Placement(home, 0), flash);
        lease.join();
        application.leases.put(home, lease);
      }
      return lease;
    }
  }

  /** Returns null if the drive would not show a crash, or if no agent has made the dir. */
  private @Nullable MergedFile onFlash(Path name, MergeLease lease) {
    long mount = requireNonNull(mounts.get(lease.volume)).id();
    if (mount == Mount.UNKNOWN || mount == Mount.LOST) {
      return null;
    }
    String id = Long.toString(ThreadLocalRandom.current().nextLong() >>> 1, Character.MAX_RADIX);
    Path stored = Paths.get(name.getFileName() + new Stamp(id, mount, Stamp.NO_LENGTH).toString());
    Path staging = Paths.get(name + "." + id);
    FileChannel channel = null;
    try (SecureDirectoryStream<Path> dir = openDir(lease)) {
      channel =
          (FileChannel)
              dir.newByteChannel(
                  stored, ImmutableSet.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE));
      try {
        Files.createSymbolicLink(
            staging, appDir(lease.volume, lease.session).resolve(Store.MERGED_DIR).resolve(stored));
        Files.move(staging, name, ATOMIC_MOVE);
      } catch (IOException e) {
        channel.close();
        staging.toFile().delete();
        dir.deleteFile(stored);
        channel = null;
      }
    } catch (IOException e) {
      // The file stays at its name, unless only closing the dir has failed.
    }
    return channel != null && channel.isOpen()
        ? new MergedFile(name, lease, channel, stored)
        : null;
  }

  private void free(MergedFile file) {
    try {
      if (file.stored != null) {
        try (SecureDirectoryStream<Path> dir = openDir(file.batch)) {
          dir.deleteFile(file.stored);
        }
      }
      file.batch.session.freed(Kind.SEQUENTIAL, file.batch.volume, file.bytes.get());
    } catch (IOException | IllegalStateException e) {
      // It has gone with its drive or with its application.
    }
  }

  private SecureDirectoryStream<Path> openDir(MergeLease lease) throws IOException {
    Path localDir = Paths.get(settings.localDirs.get(lease.volume).path);
    Path dir = appDir(lease.volume, lease.session).resolve(Store.MERGED_DIR);
    return Dirs.openWithoutLinks(localDir, localDir.relativize(dir));
  }

  private Path appDir(int volume, Session session) {
    return Paths.get(settings.localDirs.get(volume).appDir(session.user, session.appId));
  }
}
