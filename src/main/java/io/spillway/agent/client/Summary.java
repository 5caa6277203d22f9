package io.spillway.agent.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.protocol.WrittenBytes;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one line in the container's logs, with its bytes on each tier and why any overflowed. It is
 * written again as they change, since many containers end by being killed.
 */
public final class Summary {
  public static final String FILE = "spillway-summary.log";

  private final Client client;
  private final AppDirs dirs;
  private final WrittenBytes written = new WrittenBytes();

  /** Null until this JVM has written a line. */
  private @Nullable File file;

  /** A NodeManager that was rolled back hangs up on the question, so it is not asked again. */
  private boolean understood = true;

  public Summary(Client client, AppDirs dirs) {
    this.client = client;
    this.dirs = dirs;
  }

  public synchronized void update() {
    if (dirs.logDirs.isEmpty() || !understood || !client.isUp()) {
      return;
    }
    WrittenBytes more = client.service.takeWritten();
    if (more == null) {
      understood = !client.isUp();
      return;
    }
    written.addAll(more);
    try {
      if (file == null) {
        File first = new File(dirs.logDirs.get(0), FILE);
        if (first.createNewFile()) {
          write(first);
        } else if (!more.reasons().isEmpty()) {
          // Another JVM of this container has the name.
          write(new File(first.getPath() + '.' + dirs.unique()));
        }
      } else if (!more.reasons().isEmpty()) {
        write(file);
      }
    } catch (IOException | SecurityException e) {
      // The task must not suffer for its log dir. The NodeManager still has the figures.
    }
  }

  private void write(File target) throws IOException {
    file = target;
    byte[] line =
        ("Spillway: " + dirs.containerId + ' ' + written.describe() + '\n').getBytes(UTF_8);
    // Not emptied first, which would make ext4 flush the file when it is closed.
    try (RandomAccessFile out = new RandomAccessFile(target, "rw")) {
      out.write(line);
      out.setLength(line.length);
    }
  }
}
