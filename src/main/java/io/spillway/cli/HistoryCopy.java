package io.spillway.cli;

import com.google.common.math.LongMath;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.spillway.history.HistoryFile;
import io.spillway.metrics.Lookups;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.regex.Pattern;

/**
 * Brings a copy of a node's history up to date. Its files only grow, so only their ends are read.
 */
final class HistoryCopy {
  private static final Pattern NAME =
      Pattern.compile("\\w[\\w.-]*" + Pattern.quote(HistoryFile.SUFFIX));

  /** A node keeps a quarter of this. */
  private static final long MAX_BYTES = 256 << 20;

  private HistoryCopy() {}

  /** Returns the node's own dir under {@code top}. */
  static Path update(NodeWeb.Visit node, Path top) throws IOException, InterruptedException {
    JsonObject sizes = JsonParser.parseString(node.lookUp(Lookups.HISTORY)).getAsJsonObject();
    Path dir =
        Files.createDirectories(
            top.resolve(node.address.getAuthority().replaceAll("[^\\w.-]", "_")));
    long total = 0;
    for (String name : sizes.keySet()) {
      long size = sizes.get(name).getAsLong();
      total = LongMath.saturatedAdd(total, Math.max(size, Lookups.PIECE_BYTES / 64));
      if (!NAME.matcher(name).matches() || total > MAX_BYTES) {
        throw new IOException("what it lists is not a history of Spillway's.");
      }
      update(node, dir.resolve(name), size);
    }
    return dir;
  }

  private static void update(NodeWeb.Visit node, Path file, long size)
      throws IOException, InterruptedException {
    if (file.toFile().length() == size) {
      return;
    }
    // The node writes over a record that a full disk has torn, so the last piece is read again.
    long offset = Math.max(0, Math.min(size, file.toFile().length()) - Lookups.PIECE_BYTES);
    while (offset < size) {
      byte[] piece =
          Base64.getDecoder()
              .decode(node.lookUp(Lookups.HISTORY + '/' + file.getFileName() + '/' + offset));
      if (piece.length == 0) {
        return;
      }
      try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
        out.seek(offset);
        out.write(piece);
      }
      offset += piece.length;
    }
  }
}
