package io.spillway.nodemanager.disks;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.spillway.store.Mount;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a flash drive that has been mounted again start empty. What a crash leaves of unsynced
 * files cannot be trusted, and one rename hides all of it from every reader. The sweeper then
 * deletes it.
 *
 * <p>The drive keeps the id of the mounting under which it was last used, so this also works for a
 * crash that happened while the NodeManager was down. The file is a version byte, 1, and the id.
 */
public final class Remounts {
  /**
   * YARN gives this prefix to the trees that it sets aside itself, and deletes them at its start.
   */
  public static final String SET_ASIDE = "usercache_DEL_";

  private static final Logger LOG = LoggerFactory.getLogger(Remounts.class);
  private static final String FILE = ".spillway-mount";
  private static final byte VERSION = 1;

  private final Path dir;
  private final Mount mount;
  private long known = Mount.UNKNOWN;
  private boolean stored;

  public Remounts(Path dir) {
    this.dir = dir;
    mount = new Mount(dir);
  }

  /** Throws if the drive has old files that could not be set aside. */
  public void check() throws IOException {
    long id = mount.id();
    if (id == Mount.UNKNOWN || id == Mount.LOST) {
      return;
    }
    if (id != known) {
      long before = known != Mount.UNKNOWN ? known : load();
      Path users = dir.resolve("usercache");
      if (before != Mount.UNKNOWN && before != id && Files.exists(users)) {
        Files.move(users, dir.resolve(SET_ASIDE + System.currentTimeMillis()), ATOMIC_MOVE);
        LOG.warn("Spillway: flash dir {} has been mounted again, so it starts empty.", dir);
      }
      known = id;
      stored = false;
    }
    stored = stored || store();
  }

  private long load() throws IOException {
    Path file = dir.resolve(FILE);
    if (Files.notExists(file)) {
      return Mount.UNKNOWN;
    }
    ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(file));
    return in.remaining() == 1 + Long.BYTES && in.get() == VERSION ? in.getLong() : Mount.LOST;
  }

  // In place, so that it needs no room once the file is there.
  private boolean store() {
    Path file = dir.resolve(FILE);
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rws")) {
      out.write(ByteBuffer.allocate(1 + Long.BYTES).put(VERSION).putLong(known).array());
      return true;
    } catch (IOException e) {
      // The drive is full. An empty file would be taken for a damaged one.
      file.toFile().delete();
      return false;
    }
  }
}
