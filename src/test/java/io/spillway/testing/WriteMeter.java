package io.spillway.testing;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Counts what has been written to a drive, as the kernel sees it. The device's own counters would
 * miss the files that are deleted while they are still in the page cache.
 */
public final class WriteMeter implements AutoCloseable {
  private static final Pattern DIRTIED = Pattern.compile("BdiDirtied: *(\\d+) kB");

  private final Path debug;

  public WriteMeter(Path home) throws Exception {
    debug = Files.createDirectory(home.resolve("debugfs"));
    Processes.run("mount", "-t", "debugfs", "debugfs", debug);
  }

  public long writtenBytes(SmallDrive drive) throws Exception {
    String device = Processes.run("mountpoint", "-d", drive.root);
    Matcher figure =
        DIRTIED.matcher(Processes.run("cat", debug.resolve("bdi/" + device + "/stats")));
    checkState(figure.find(), "the kernel does not count dirtied pages");
    return Long.parseLong(figure.group(1)) << 10;
  }

  @Override
  public void close() throws IOException {
    try {
      Processes.run("umount", "--recursive", debug);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
