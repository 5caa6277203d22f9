package io.spillway.history;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/**
 * One file of a node's history. Numbers are big-endian.
 *
 * <pre>
 * header: "SPWH", version (1 byte), start (8, milliseconds), node name (2 for its length, UTF-8)
 * record: length (4), {@link Minute}, {@link FileEvent}s, CRC-32 of those two (4)
 * </pre>
 *
 * Version 1 has one figure fewer in a minute, and no kind of file after OTHER.
 */
public final class HistoryFile {
  public static final String SUFFIX = ".history";

  /** A file is read into memory whole, so the writer keeps each one under this size. */
  static final int MAX_BYTES = 8 << 20;

  private static final byte[] MAGIC = "SPWH".getBytes(US_ASCII);
  private static final byte VERSION = 2;
  private static final int HEADER_BYTES = MAGIC.length + 1 + Long.BYTES + Character.BYTES;

  /** No clock gives a time this far from 1970, and arithmetic on such times could overflow. */
  private static final long FARTHEST_MILLIS = Instant.parse("3000-01-01T00:00:00Z").toEpochMilli();

  /** The node's name, which is empty if not even the header is whole. */
  public final String node;

  public final long startMillis;
  public final List<Minute> minutes = new ArrayList<>();
  public final List<FileEvent> events = new ArrayList<>();

  /** Whether the file ends in a partial or damaged record, and was read only up to it. */
  public final boolean torn;

  /**
   * Reads and checks the whole file, so that nothing of a bad one is ever used.
   *
   * @throws IOException with a message that names the file and what is wrong with it
   */
  public HistoryFile(Path path) throws IOException {
    byte[] bytes = contentOf(path);
    ByteBuffer in = ByteBuffer.wrap(bytes);
    int nameBytes = hasHeader(path, bytes) ? in.getChar(HEADER_BYTES - Character.BYTES) : 0;
    boolean named = nameBytes > 0 && bytes.length >= HEADER_BYTES + nameBytes;
    startMillis = named ? in.getLong(MAGIC.length + 1) : 0;
    node = named ? new String(bytes, HEADER_BYTES, nameBytes, UTF_8) : "";
    try {
      checkTime(startMillis);
      torn = !named || !readRecords(bytes, HEADER_BYTES + nameBytes);
    } catch (BufferUnderflowException e) {
      throw new IOException(path + " is damaged: a record ends in the middle of an event.", e);
    } catch (IllegalArgumentException e) {
      throw new IOException(path + " is damaged: " + e.getMessage() + ".", e);
    }
  }

  static byte[] header(String node, long startMillis) {
    byte[] name = node.getBytes(UTF_8);
    return ByteBuffer.allocate(HEADER_BYTES + name.length)
        .put(MAGIC)
        .put(VERSION)
        .putLong(startMillis)
        .putChar((char) name.length)
        .put(name)
        .array();
  }

  static byte[] record(Minute minute, List<FileEvent> events) {
    ByteBuffer out =
        ByteBuffer.allocate(
            2 * Integer.BYTES + Minute.FIXED_BYTES + events.size() * FileEvent.MAX_BYTES);
    minute.writeTo(out.putInt(0));
    events.forEach(event -> event.writeTo(out, minute));
    int length = out.position() - Integer.BYTES;
    out.putInt(0, length).putInt(checksum(out.array(), Integer.BYTES, length));
    return Arrays.copyOf(out.array(), out.position());
  }

  private static byte[] contentOf(Path path) throws IOException {
    try {
      if (Files.size(path) <= MAX_BYTES) {
        return Files.readAllBytes(path);
      }
    } catch (NoSuchFileException e) {
      throw new IOException(path + " does not exist.", e);
    } catch (IOException e) {
      throw new IOException(path + " cannot be read: " + e, e);
    }
    throw new IOException(path + " is not a Spillway history: those are at most 8 MB.");
  }

  /**
   * Returns false if a crash cut the header short, and throws if it is not that of a known format.
   */
  private static boolean hasHeader(Path path, byte[] bytes) throws IOException {
    // After a crash, a new file may be empty, or as long as it should be and all zeros.
    if (IntStream.range(0, Math.min(bytes.length, HEADER_BYTES)).allMatch(at -> bytes[at] == 0)) {
      return false;
    }
    int magicBytes = Math.min(bytes.length, MAGIC.length);
    if (!Arrays.equals(Arrays.copyOf(bytes, magicBytes), Arrays.copyOf(MAGIC, magicBytes))) {
      throw new IOException(
          path + " is not a Spillway history. Copy the files as they are, in binary.");
    }
    if (bytes.length < HEADER_BYTES) {
      return false;
    }
    if (bytes[MAGIC.length] < 1 || bytes[MAGIC.length] > VERSION) {
      throw new IOException(
          path
              + " is a history of version "
              + bytes[MAGIC.length]
              + ". Use the newer jar that wrote it.");
    }
    return true;
  }

  /** Reads each whole record from this offset on, and returns whether all were whole. */
  private boolean readRecords(byte[] bytes, int offset) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    in.position(offset);
    while (in.remaining() >= Integer.BYTES) {
      int length = in.getInt();
      int start = in.position();
      if (length < Minute.fixedBytesIn(bytes[MAGIC.length])
          || length > in.remaining() - Integer.BYTES
          || in.getInt(start + length) != checksum(bytes, start, length)) {
        return false;
      }
      in.limit(start + length);
      Minute minute = Minute.readFrom(in, bytes[MAGIC.length]);
      checkTime(minute.endMillis);
      checkTime(minute.startMillis());
      minutes.add(minute);
      while (in.hasRemaining()) {
        events.add(FileEvent.readFrom(in, minute));
      }
      in.limit(in.capacity());
      in.position(start + length + Integer.BYTES);
    }
    return !in.hasRemaining();
  }

  private static void checkTime(long millis) {
    checkArgument(
        millis > -FARTHEST_MILLIS && millis < FARTHEST_MILLIS, "it has an impossible time");
  }

  private static int checksum(byte[] bytes, int offset, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }
}
