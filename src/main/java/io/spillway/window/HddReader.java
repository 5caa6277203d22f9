package io.spillway.window;

import static java.util.stream.Collectors.toSet;

import io.spillway.metrics.Event;
import io.spillway.metrics.Metrics;
import io.spillway.placement.WindowSpace;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Reads ranges of outputs in large requests. */
final class HddReader {
  static final int MAX_READ_BYTES = WindowSpace.MAX_WINDOW_BYTES;

  /** Reads that bypass the page cache must start and end on a block of the filesystem. */
  private static final int BLOCK_BYTES = 4096;

  /**
   * The option that bypasses the page cache, which Java has from 10 on. Otherwise the kernel reads
   * megabytes beyond each request, which a busy node evicts again before they are needed.
   */
  private static final Set<OpenOption> DIRECT = directOption();

  private static final Path OWN_IO = Paths.get("/proc/thread-self/io");
  private static final String READ_BYTES = "read_bytes: ";

  private final Metrics metrics;

  /** There are as many as have been in use at once, which is about one for each hard disk. */
  private final Queue<ByteBuffer> buffers = new ConcurrentLinkedQueue<>();

  /** What is done with bytes before their buffer is used again. */
  interface Use {
    void of(ByteBuffer bytes) throws IOException;
  }

  HddReader(Metrics metrics) {
    this.metrics = metrics;
  }

  void read(Original original, Output output, long start, int length, Use use) throws IOException {
    AtomicLong uncachedUpTo = output.app.uncachedUpToMicros;
    long changedAt = output.version.changedAtMicros;
    Use counted =
        bytes -> {
          metrics.count(Event.WINDOW_READ_BYTES, length);
          use.of(bytes);
        };

    if (changedAt <= uncachedUpTo.get() && !DIRECT.isEmpty()) {
      try {
        read(original, true, start, length, counted);
        return;
      } catch (Unsupported e) {
        // The page cache will do.
      }
    }
    long before = bytesFromDisks();
    read(original, false, start, length, counted);
    if (bytesFromDisks() - before > length / 2) {
      uncachedUpTo.accumulateAndGet(changedAt, Math::max);
    }
  }

  /** Brings a range into the page cache. */
  void warm(Original original, long start, long length) throws IOException {
    for (long done = 0; done < length; done += MAX_READ_BYTES) {
      read(
          original,
          false,
          start + done,
          (int) Math.min(length - done, MAX_READ_BYTES),
          bytes -> {});
    }
  }

  /** The filesystem cannot bypass the page cache, or has larger blocks. */
  private static final class Unsupported extends IOException {
    private static final long serialVersionUID = 1;

    Unsupported(Exception cause) {
      super(cause);
    }
  }

  private void read(Original original, boolean direct, long start, int length, Use use)
      throws IOException {
    int lead = direct ? (int) (start % BLOCK_BYTES) : 0;
    int end = lead + length;
    ByteBuffer buffer = null;
    try {
      try (FileChannel file = original.open(direct ? DIRECT : Collections.emptySet())) {
        buffer = takeBuffer();
        buffer.limit(direct ? (end + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES : end);
        while (buffer.position() < end) {
          if (file.read(buffer, start - lead + buffer.position()) < 0) {
            throw new EOFException("The output is shorter than it was");
          }
        }
      } catch (IOException | UnsupportedOperationException e) {
        throw direct ? new Unsupported(e) : new IOException(e);
      }
      buffer.position(lead);
      buffer.limit(end);
      use.of(buffer);
    } finally {
      if (buffer != null) {
        buffers.add(buffer);
      }
    }
  }

  private ByteBuffer takeBuffer() throws IOException {
    ByteBuffer buffer = buffers.poll();
    if (buffer != null) {
      buffer.clear();
      return buffer;
    }
    // A block to align it, and one on each side of a range that is not aligned.
    buffer = ByteBuffer.allocateDirect(MAX_READ_BYTES + 3 * BLOCK_BYTES);
    try {
      return DIRECT.isEmpty()
          ? buffer
          : (ByteBuffer)
              ByteBuffer.class.getMethod("alignedSlice", int.class).invoke(buffer, BLOCK_BYTES);
    } catch (ReflectiveOperationException e) {
      throw new IOException(e);
    }
  }

  /** What this thread has made the kernel read, or 0 on a kernel that does not count it. */
  private static long bytesFromDisks() {
    try {
      return Files.readAllLines(OWN_IO).stream()
          .filter(line -> line.startsWith(READ_BYTES))
          .mapToLong(line -> Long.parseLong(line.substring(READ_BYTES.length())))
          .sum();
    } catch (IOException e) {
      return 0;
    }
  }

  private static Set<OpenOption> directOption() {
    try {
      return Arrays.stream(Class.forName("com.sun.nio.file.ExtendedOpenOption").getEnumConstants())
          .filter(option -> option.toString().equals("DIRECT"))
          .map(OpenOption.class::cast)
          .collect(toSet());
    } catch (ClassNotFoundException e) {
      return Collections.emptySet();
    }
  }
}
