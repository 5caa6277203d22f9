package io.spillway.window;

import static java.util.Objects.requireNonNull;

import io.spillway.fetch.Block;
import io.spillway.volume.Dirs;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32;

/**
 * The windows on one flash drive. A window's file is its bytes, and then a checksum for each page
 * of them that also covers the window's id. So what a failed drive loses, or brings back from an
 * earlier file, is never served. No file outlives the NodeManager that wrote it.
 */
final class WindowFiles {
  private static final int PAGE_BYTES = 4096;

  /** An id is the number of its dir, and then its own. */
  private static final int DIR_SHIFT = Integer.SIZE;

  /** Spreads ids over all bits: 2^64 divided by the golden ratio. */
  private static final long SCATTER = 0x9E3779B97F4A7C15L;

  private final Path top;

  /** After a file could not be deleted, windows go in a new dir and the old one is emptied. */
  private final AtomicLong lastId = new AtomicLong(firstIdOfNewDir());

  WindowFiles(Path flashDir) {
    top = flashDir.resolve(ReadAhead.DIR);
  }

  long newId() {
    return lastId.incrementAndGet();
  }

  void write(long id, ByteBuffer bytes) throws IOException {
    int length = bytes.remaining();
    ByteBuffer sums = ByteBuffer.allocate(pagesIn(length) * Integer.BYTES);
    for (int page = 0; page < pagesIn(length); page++) {
      sums.putInt(page * Integer.BYTES, checksum(id, page, bytes, page * PAGE_BYTES));
    }
    try (FileChannel file = create(pathOf(id))) {
      while (sums.hasRemaining()) {
        file.write(new ByteBuffer[] {bytes, sums});
      }
    }
  }

  /** Copies the part of a block that lies in the window to its place among the block's bytes. */
  void read(Window window, Block block, byte[] target) throws IOException {
    int from = (int) Math.max(0, block.offset - window.start);
    int length = window.overlap(block);
    int firstPage = from / PAGE_BYTES;
    int pages = pagesIn(from + length) - firstPage;
    int start = firstPage * PAGE_BYTES;
    byte[] bytes = new byte[Math.min(pages * PAGE_BYTES, window.length - start)];
    byte[] sums = new byte[pages * Integer.BYTES];
    try (RandomAccessFile file = new RandomAccessFile(pathOf(window.id).toFile(), "r")) {
      file.seek(start);
      file.readFully(bytes);
      file.seek(window.length + (long) firstPage * Integer.BYTES);
      file.readFully(sums);
    }
    ByteBuffer stored = ByteBuffer.wrap(sums);
    for (int page = 0; page < pages; page++) {
      int found = checksum(window.id, firstPage + page, ByteBuffer.wrap(bytes), page * PAGE_BYTES);
      if (found != stored.getInt()) {
        throw new IOException(pathOf(window.id) + " is damaged");
      }
    }
    System.arraycopy(
        bytes, from - start, target, (int) (window.start + from - block.offset), length);
  }

  void delete(long id) {
    File file = pathOf(id).toFile();
    if (!file.delete()) {
      lastId.updateAndGet(last -> dirOf(last).equals(dirOf(id)) ? firstIdOfNewDir() : last);
    }
  }

  /** Deletes what earlier NodeManagers, and failed deletes, have left. */
  void deleteOldDirs() {
    Dirs.forEachChild(
        top,
        dir -> {
          if (!dir.equals(dirOf(lastId.get()))) {
            Dirs.forEachChild(dir, file -> file.toFile().delete());
            dir.toFile().delete();
          }
        });
  }

  void deleteAll() {
    lastId.set(firstIdOfNewDir());
    deleteOldDirs();
    top.toFile().delete();
  }

  private FileChannel create(Path file) throws IOException {
    try {
      return FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    } catch (NoSuchFileException e) {
      // Without its local dir the drive is not mounted, so that dir is not made here.
      for (Path dir : Arrays.asList(top, requireNonNull(file.getParent()))) {
        try {
          Files.createDirectory(
              dir,
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } catch (FileAlreadyExistsException made) {
          // By an earlier window.
        }
      }
      return FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    }
  }

  private Path dirOf(long id) {
    return top.resolve(Long.toHexString(id >>> DIR_SHIFT));
  }

  private Path pathOf(long id) {
    return dirOf(id).resolve(Integer.toHexString((int) id));
  }

  private static long firstIdOfNewDir() {
    return (long) ThreadLocalRandom.current().nextInt() << DIR_SHIFT;
  }

  private static int pagesIn(int bytes) {
    return (bytes + PAGE_BYTES - 1) / PAGE_BYTES;
  }

  /** Takes the page's number in its window, and where it starts among these bytes. */
  private static int checksum(long id, int page, ByteBuffer bytes, int start) {
    ByteBuffer slice = bytes.slice();
    slice.position(start);
    slice.limit(Math.min(slice.limit(), start + PAGE_BYTES));
    CRC32 crc = new CRC32();
    crc.update(slice);
    return (int) crc.getValue() ^ Long.hashCode((id * SCATTER + page) * SCATTER);
  }
}
