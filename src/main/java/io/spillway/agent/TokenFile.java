package io.spillway.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads a container's credentials, in Hadoop's Writable format, without Hadoop's classes. */
final class TokenFile {
  private static final int HEADER_BYTES = 5;

  /** Its alias, identifier, password, kind and service. */
  private static final int FIELDS_PER_TOKEN = 5;

  private TokenFile() {}

  static byte @Nullable [] secretKey(File file, String alias) throws IOException {
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(new FileInputStream(file)))) {
      in.readFully(new byte[HEADER_BYTES]);
      for (int fields = readCount(in) * FIELDS_PER_TOKEN; fields > 0; fields--) {
        readField(in);
      }
      for (int keys = readCount(in); keys > 0; keys--) {
        String name = new String(readField(in), UTF_8);
        byte[] key = readField(in);
        if (name.equals(alias)) {
          return key;
        }
      }
      return null;
    }
  }

  private static byte[] readField(DataInputStream in) throws IOException {
    byte[] field = new byte[readCount(in)];
    in.readFully(field);
    return field;
  }

  // Small counts are one byte. Otherwise that byte says how many follow.
  private static int readCount(DataInputStream in) throws IOException {
    int first = in.readByte();
    if (first >= 0) {
      return first;
    }
    int count = 0;
    for (int left = -112 - first; left > 0; left--) {
      count = count << 8 | in.readUnsignedByte();
    }
    return count;
  }
}
