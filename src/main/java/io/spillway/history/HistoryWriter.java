package io.spillway.history;

import com.google.common.primitives.Bytes;
import io.spillway.volume.Dirs;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes a node's history: a file for each day and each start, so that a torn record is always a
 * file's last and nothing needs repair. {@link HistoryFile} has the format.
 */
public final class HistoryWriter {
  /** This is the name of the history's dir inside Spillway's state dir. */
  public static final String DIR = "history";

  private static final long DAY_MILLIS = 86_400_000;

  /** The history covers a whole quarter, so that it includes quarterly jobs. */
  private static final int MAX_DAYS = 92;

  /** This is room for a quarter of the busiest node, which writes about 20 MB a month. */
  private static final long MAX_BYTES = 64 << 20;

  /** A file ends early at this size, which leaves ample room for its last record. */
  private static final long FULL_FILE_BYTES = HistoryFile.MAX_BYTES / 2;

  /** Even a tiny file takes a block of the disk, so a restart loop cannot pile up files. */
  private static final long BLOCK_BYTES = 4096;

  private static final DateTimeFormatter NAME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final Path dir;
  private final Supplier<String> node;
  private @Nullable Path file;
  private long startMillis;
  private long wholeBytes;

  /** The node's name is not asked for until the first record. */
  public HistoryWriter(Path dir, Supplier<String> node) {
    this.dir = dir;
    this.node = node;
  }

  public void append(Minute minute, Sampler sampler) throws IOException {
    if (file == null || file.toFile().length() < wholeBytes) {
      startMillis = minute.startMillis();
      String name =
          NAME.format(Instant.ofEpochMilli(startMillis))
              + '-'
              + node.get().replaceAll("[^\\w.-]", "_");
      file = dir.resolve(name + HistoryFile.SUFFIX);
      wholeBytes = 0;
      prune(minute.endMillis);
    }
    Path target = file;
    boolean last =
        minute.endMillis / DAY_MILLIS != startMillis / DAY_MILLIS || wholeBytes > FULL_FILE_BYTES;
    byte[] header = wholeBytes == 0 ? HistoryFile.header(node.get(), startMillis) : new byte[0];
    byte[] record = HistoryFile.record(minute, sampler.drainInto(minute, last));
    file = last ? null : target;
    Files.createDirectories(dir);
    try (RandomAccessFile out = new RandomAccessFile(target.toFile(), "rw")) {
      // This overwrites whatever a failed write has left.
      out.seek(wholeBytes);
      out.write(Bytes.concat(header, record));
    }
    wholeBytes += header.length + record.length;
  }

  private void prune(long nowMillis) throws IOException {
    List<Path> newestFirst = new ArrayList<>();
    Dirs.forEachChild(dir, newestFirst::add);
    newestFirst.removeIf(path -> !path.toString().endsWith(HistoryFile.SUFFIX));
    newestFirst.sort(Comparator.reverseOrder());
    String oldest = NAME.format(Instant.ofEpochMilli(nowMillis - MAX_DAYS * DAY_MILLIS));
    // Room is kept for the file that is about to begin.
    long bytes = HistoryFile.MAX_BYTES;
    for (Path old : newestFirst) {
      bytes += Math.max(BLOCK_BYTES, Files.size(old));
      if (bytes > MAX_BYTES || old.getFileName().toString().compareTo(oldest) < 0) {
        Files.delete(old);
      }
    }
  }
}
