package io.spillway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.spillway.window.ReadAhead;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;

/** A real filesystem on a loop device, which takes root, and what can go wrong with it. */
public final class SmallDrive implements AutoCloseable {
  /** What it is formatted with. */
  public enum Filesystem {
    EXT4,
    XFS
  }

  /** XFS takes no less. */
  private static final int ROOMY_MEGABYTES = 320;

  public final Path root;
  private final Filesystem type;
  private final Path image;
  private int megabytes;
  private boolean mounted;
  private boolean frozen;

  public SmallDrive(Path home, int megabytes) throws Exception {
    this(home, "flash", megabytes);
  }

  public SmallDrive(Path home, Filesystem type) throws Exception {
    this(home, "flash", ROOMY_MEGABYTES, type);
  }

  public SmallDrive(Path home, String name, int megabytes) throws Exception {
    this(home, name, megabytes, Filesystem.EXT4);
  }

  private SmallDrive(Path home, String name, int megabytes, Filesystem type) throws Exception {
    this.type = type;
    Processes.assumeAvailable(
        "root".equals(System.getProperty("user.name")), "mounting a filesystem takes root");
    this.megabytes = megabytes;
    root = Files.createDirectories(home.resolve(name));
    image = home.resolve(name + ".img");
    replace();
  }

  public void mount() throws Exception {
    Processes.run(
        "mount",
        "-o",
        type == Filesystem.XFS ? "loop,nouuid" : "loop,errors=remount-ro",
        image,
        root);
    mounted = true;
  }

  /** Detaches at once, even from under open files. The loop device goes with the last of them. */
  public void unmount() throws IOException, InterruptedException {
    thaw();
    if (mounted) {
      Processes.run("umount", "--lazy", root);
      mounted = false;
    }
  }

  /** Puts an empty drive of another size in its place. */
  public void replace(int newMegabytes) throws Exception {
    megabytes = newMegabytes;
    replace();
  }

  /** Puts an empty drive in its place. */
  public void replace() throws Exception {
    unmount();
    Files.deleteIfExists(image);
    Processes.run("truncate", "-s", megabytes + "M", image);
    if (type == Filesystem.XFS) {
      Processes.assumeInstalled("mkfs.xfs");
      Processes.run("mkfs.xfs", "-q", image);
    } else {
      Processes.run(
          "mkfs.ext4",
          "-q",
          "-b4096",
          "-m0",
          "-Jsize=4",
          "-N" + Math.max(4096, 8 * megabytes),
          image);
    }
    mount();
  }

  /** Mounts it again after a filesystem check, with whatever that saves. */
  public void repair() throws Exception {
    unmount();
    // A copy, since open files may keep the old filesystem alive.
    Path copy = Paths.get(image + ".copy");
    Processes.run("cp", "--sparse=always", image, copy);
    Files.move(copy, image, StandardCopyOption.REPLACE_EXISTING);
    // XFS repairs itself, from its log, when it is mounted.
    if (type == Filesystem.EXT4) {
      Processes.run("bash", "-c", "e2fsck -fy \"$0\"; (($? < 4))", image);
    }
    mount();
  }

  /** Shuts the filesystem down with its journal written and its files' data not. */
  public void crash() throws Exception {
    Processes.assumeInstalled("xfs_io");
    Processes.run("xfs_io", "-x", "-c", "shutdown -f", root);
  }

  /** Takes its files out of the page cache. */
  public void evict() throws Exception {
    Processes.assumeInstalled("xfs_io");
    String evict = "find \"$0\" -type f -size +0 -exec xfs_io -r -c 'fadvise -d 0 1g' {} +";
    // Files may be deleted meanwhile.
    Processes.run("bash", "-c", "sync -f \"$0\"; " + evict + " || true", root);
  }

  /** Makes every read and write of the device fail, with no file left in the page cache. */
  public void die() throws Exception {
    evict();
    // A write between the two steps makes the image longer again.
    do {
      Processes.run("truncate", "-s", "0", image);
      Processes.run("losetup", "--set-capacity", device());
    } while (!Processes.run("blockdev", "--getsize64", device()).equals("0"));
  }

  /** Makes the filesystem find an error, upon which it turns read-only. */
  public void turnReadOnly() throws Exception {
    Processes.run("sync", "-f", root);
    Path controls = Paths.get("/sys/fs/ext4").resolve(device().getFileName());
    Files.write(controls.resolve("trigger_fs_error"), "test".getBytes(UTF_8));
  }

  /** Makes every write wait until {@link #thaw}. */
  public void freeze() throws Exception {
    Processes.run("fsfreeze", "--freeze", root);
    frozen = true;
  }

  public void thaw() throws IOException, InterruptedException {
    if (frozen) {
      Processes.run("fsfreeze", "--unfreeze", root);
      frozen = false;
    }
  }

  public long usedBytes() {
    return root.toFile().getTotalSpace() - root.toFile().getUsableSpace();
  }

  /** Takes every block, down to the last that a link or a directory could have had. */
  public void fill() throws Exception {
    // A large file cannot take the last block, since its extent tree would need another.
    int fillers = 0;
    do {
      try {
        grab("filler" + fillers++);
      } catch (FileNotFoundException full) {
        // XFS makes no new file when only a few blocks are left.
        return;
      }
      Processes.run("sync", "-f", root);
    } while (root.toFile().getUsableSpace() > 0);
  }

  /** Takes blocks until this share of them is used. */
  public void fillTo(double share) throws IOException {
    try (OutputStream out = new FileOutputStream(root.resolve("filler").toFile(), true)) {
      while (usedBytes() < share * root.toFile().getTotalSpace()) {
        out.write(new byte[256 << 10]);
      }
    }
  }

  /** Takes whatever is free now. */
  public void grab() throws IOException {
    grab("filler");
  }

  private void grab(String name) throws IOException {
    try (OutputStream out = new FileOutputStream(root.resolve(name).toFile(), true)) {
      for (int size = 1 << 20; size >= 4096; ) {
        try {
          out.write(new byte[size]);
        } catch (IOException full) {
          size /= 16;
        }
      }
    }
  }

  /** Takes all but this many inodes. */
  public void takeInodes(int spared) throws Exception {
    Path dir = Files.createDirectories(root.resolve("inodes"));
    try {
      for (long free = Long.parseLong(Processes.run("stat", "-f", "-c%d", root));
          free > spared;
          free--) {
        Files.createFile(dir.resolve("f" + free));
      }
    } catch (IOException taken) {
      // Something else had the last of them.
    }
  }

  /** Fills it, and waits until the node has noticed. */
  public void fillFor(TestNode node) throws Exception {
    fill();
    node.awaitAttribute("FlashVolumesUsable", 0);
  }

  public void emptyFor(TestNode node) throws Exception {
    empty();
    node.awaitAttribute("FlashVolumesUsable", 1);
  }

  /** Where its node keeps windows. */
  public Path windows() {
    return root.resolve("yarn").resolve(ReadAhead.DIR);
  }

  public void empty() throws IOException {
    for (File filler : root.toFile().listFiles((dir, name) -> name.startsWith("filler"))) {
      Files.delete(filler.toPath());
    }
    if (Files.exists(root.resolve("inodes"))) {
      MoreFiles.deleteRecursively(root.resolve("inodes"), RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      unmount();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Files.delete(image);
  }

  private Path device() throws Exception {
    return Paths.get(Processes.run("findmnt", "-n", "-o", "SOURCE", "--mountpoint", root));
  }
}
