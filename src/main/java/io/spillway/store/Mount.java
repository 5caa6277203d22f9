package io.spillway.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.jspecify.annotations.Nullable;

/**
 * Tells one mounting of a filesystem from the next. Nobody syncs temporary files, so after a crash
 * they can come back short, or as long as they were and full of zeros. Only a file that is read
 * under the mounting that it was written under is known to be whole.
 *
 * <p>ext4 and XFS make a dir in /sys/fs each time that they are mounted, and the kernel does not
 * give its inode number out again. ext4 can also drop unwritten data after an error while it stays
 * mounted, so its count of errors is part of the id. Nothing here keeps a file open, which would
 * stop the operator from unmounting the drive.
 */
public final class Mount {
  /** The id on a filesystem or kernel that does not show when it was mounted. */
  public static final long UNKNOWN = 0;

  /** The id of a dir that cannot be reached. */
  public static final long LOST = -1;

  /** Unmounting and mounting take longer than this, so an id this young is still true. */
  private static final long FRESH_NANOS = MILLISECONDS.toNanos(2);

  private static final String[] FILESYSTEMS = {"ext4", "xfs"};

  private final Path dir;
  private volatile @Nullable Look last;

  private static final class Look {
    final long at;
    final Object device;
    final @Nullable Path controls;
    final long boot;
    final long id;

    Look(long at, Object device, @Nullable Path controls, long boot) throws IOException {
      this.at = at;
      this.device = device;
      this.controls = controls;
      this.boot = boot;
      id = controls == null ? UNKNOWN : idOf(controls, boot);
    }
  }

  /** Takes any dir on the filesystem. */
  public Mount(Path dir) {
    this.dir = dir;
  }

  /** A positive number, {@link #UNKNOWN} or {@link #LOST}. */
  public long id() {
    Look before = last;
    long now = System.nanoTime();
    if (before != null && now - before.at < FRESH_NANOS) {
      return before.id;
    }
    try {
      Object device = Files.getAttribute(dir, "unix:dev");
      Look look =
          before != null && before.device.equals(device)
              ? new Look(now, device, before.controls, before.boot)
              : new Look(now, device, controlsOf((Long) device), boot());
      last = look;
      return look.id;
    } catch (IOException e) {
      last = null;
      return LOST;
    } catch (SecurityException e) {
      return UNKNOWN;
    }
  }

  /** The dir in /sys that describes the block device with this number. */
  public static Path sysDirOf(long device) {
    long major = device >> 8 & 0xfff;
    long minor = (device & 0xff) | (device >> 12 & 0xfff00);
    return Paths.get("/sys/dev/block/" + major + ':' + minor);
  }

  private static long idOf(Path controls, long boot) throws IOException {
    long inode = (Long) Files.getAttribute(controls, "unix:ino");
    long errors =
        controls.startsWith("/sys/fs/ext4")
            ? Long.parseLong(firstLine(controls + "/errors_count"))
            : 0;
    // Kept short, since it is part of every link.
    return 1 + (((boot * 31 + errors) * 1_000_003 + inode) & 0xff_ffff_ffffL);
  }

  private static @Nullable Path controlsOf(long device) throws IOException {
    Path sysDir = sysDirOf(device);
    if (reusesInodeNumbers() || !Files.isSymbolicLink(sysDir)) {
      return null;
    }
    for (String filesystem : FILESYSTEMS) {
      Path controls =
          Paths.get("/sys/fs", filesystem).resolve(Files.readSymbolicLink(sysDir).getFileName());
      if (Files.exists(controls)) {
        return controls;
      }
    }
    return null;
  }

  /** Linux before 4.14 does, in /sys. */
  private static boolean reusesInodeNumbers() {
    String[] version = System.getProperty("os.version").replace('-', '.').split("\\.", -1);
    return version[0].equals("2")
        || version[0].equals("3")
        || (version[0].equals("4") && Integer.parseInt(version[1]) < 14);
  }

  private static long boot() throws IOException {
    return firstLine("/proc/sys/kernel/random/boot_id").hashCode();
  }

  // A stream, since a channel would fail if the task's thread had been interrupted.
  private static String firstLine(String file) throws IOException {
    try (FileInputStream in = new FileInputStream(file)) {
      byte[] line = new byte[64];
      return new String(line, 0, Math.max(0, in.read(line)), US_ASCII).trim();
    }
  }
}
