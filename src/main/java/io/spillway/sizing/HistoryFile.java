package io.spillway.sizing;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/**
 * One file of a node's history. Numbers are big-endian.
 *
 * <pre>
 * header: "SPWH", version (1 byte), start (8, milliseconds), node name (2 for its length, UTF-8)
 * record: length (4), {@link Minute}, {@link FileEvent}s, CRC-32 of those two (4)
 * </pre>
 */
final class HistoryFile {
  static final String SUFFIX = ".history";
  static final int MAX_BYTES = 8 << 20;

  private static final byte[] MAGIC = "SPWH".getBytes(US_ASCII);
  private static final byte VERSION = 1;
  private static final int HEADER_BYTES = MAGIC.length + 1 + Long.BYTES + Character.BYTES;

  /** Empty if not even the header is whole. */
  String node = "";

  long startMillis;
  private final ByteBuffer in;

  HistoryFile(Path path) throws IOException {
    if (Files.size(path) > MAX_BYTES) {
      throw new IOException(path + " is not a Spillway history: those are at most 8 MB.");
    }
    byte[] bytes = Files.readAllBytes(path);
    in = ByteBuffer.wrap(bytes);
    // After a crash, a new file may be empty, or as long as it should be and all zeros.
    boolean blank =
        IntStream.range(0, Math.min(bytes.length, HEADER_BYTES)).allMatch(at -> bytes[at] == 0);
    int magicBytes = Math.min(bytes.length, MAGIC.length);
    if (!blank
        && !Arrays.equals(Arrays.copyOf(bytes, magicBytes), Arrays.copyOf(MAGIC, magicBytes))) {
      throw new IOException(
          path + " is not a Spillway history. Copy the files as they are, in binary.");
    }
    if (blank || bytes.length < HEADER_BYTES) {
      return;
    }
    if (bytes[MAGIC.length] != VERSION) {
      throw new IOException(
          path
              + " is a history of version "
              + bytes[MAGIC.length]
              + ". Use the newer jar that wrote it.");
    }
    int nameBytes = in.getChar(HEADER_BYTES - Character.BYTES);
    if (bytes.length >= HEADER_BYTES + nameBytes) {
      startMillis = in.getLong(MAGIC.length + 1);
      node = new String(bytes, HEADER_BYTES, nameBytes, UTF_8);
      in.position(HEADER_BYTES + nameBytes);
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

  /** Reads each whole record, with its events still encoded. Returns whether all were whole. */
  boolean forEachRecord(BiConsumer<Minute, ByteBuffer> action) {
    while (!node.isEmpty() && in.remaining() >= Integer.BYTES) {
      int length = in.getInt();
      int start = in.position();
      if (length < Minute.FIXED_BYTES
          || length > in.remaining() - Integer.BYTES
          || in.getInt(start + length) != checksum(in.array(), start, length)) {
        return false;
      }
      in.limit(start + length);
      action.accept(Minute.readFrom(in), in);
      in.limit(in.capacity());
      in.position(start + length + Integer.BYTES);
    }
    return !node.isEmpty() && !in.hasRemaining();
  }

  private static int checksum(byte[] bytes, int offset, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }
}
