package io.spillway.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real ext4 filesystem on a loop device, which takes root. */
public final class SmallDrive implements AutoCloseable {
  public final Path root;
  private final Path image;

  public SmallDrive(Path home, int megabytes) throws Exception {
    if (System.getenv("CI") == null) {
      assumeTrue(
          "root".equals(System.getProperty("user.name")), "mounting a filesystem takes root");
    }
    root = Files.createDirectories(home.resolve("flash"));
    image = home.resolve("flash.img");
    Processes.run("truncate", "-s", megabytes + "M", image);
    Processes.run("mkfs.ext4", "-q", "-b4096", "-m0", "-Jsize=4", "-N4096", image);
    mount();
  }

  public void mount() throws Exception {
    Processes.run("mount", "-o", "loop", image, root);
  }

  /** Detaches at once, even from under open files. The loop device goes with the last of them. */
  public void unmount() throws IOException, InterruptedException {
    Processes.run("umount", "--lazy", root);
  }

  public long usedBytes() {
    return root.toFile().getTotalSpace() - root.toFile().getUsableSpace();
  }

  /** Takes every block, down to the last that a link or a directory could have had. */
  public void fill() throws Exception {
    do {
      grab();
      Processes.run("sync", "-f", root);
    } while (root.toFile().getUsableSpace() > 0);
  }

  /** Takes whatever is free now. */
  public void grab() throws IOException {
    try (OutputStream out = new FileOutputStream(root.resolve("filler").toFile(), true)) {
      for (int size = 1 << 20; size >= 4096; ) {
        try {
          out.write(new byte[size]);
        } catch (IOException full) {
          size /= 16;
        }
      }
    }
  }

  public void empty() throws IOException {
    Files.deleteIfExists(root.resolve("filler"));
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
}
