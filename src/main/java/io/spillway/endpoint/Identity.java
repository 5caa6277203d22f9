package io.spillway.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.spillway.volume.WholeFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;

/**
 * The key behind every container's secret, and the port in every ticket. With NodeManager recovery
 * it is stored, so that containers which outlive a restart are served again.
 */
public final class Identity {
  private static final byte VERSION = 1;
  private static final int KEY_BYTES = 32;
  private static final int FILE_BYTES = 1 + Integer.BYTES + KEY_BYTES;

  /** The port to try first, or 0 for any. */
  final int port;

  private final byte[] key;
  private final HashFunction mac;
  private final List<String> dirs;

  private Identity(int port, byte[] key, List<String> dirs) {
    this.port = port;
    this.key = key;
    this.mac = Hashing.hmacSha256(key);
    this.dirs = dirs;
  }

  /** A new identity for a node with these local dirs. */
  public static Identity fresh(List<String> dirs) {
    byte[] key = new byte[KEY_BYTES];
    new SecureRandom().nextBytes(key);
    return new Identity(0, key, dirs);
  }

  public static Identity load(Path file, List<String> dirs) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(file));
    if (in.remaining() != FILE_BYTES || in.get() != VERSION) {
      throw new IOException(file + " is not an identity of version " + VERSION);
    }
    int port = in.getInt() & 0xffff;
    byte[] key = new byte[KEY_BYTES];
    in.get(key);
    return new Identity(port, key, dirs);
  }

  public void store(Path file, int boundPort) throws IOException {
    ByteBuffer out = ByteBuffer.allocate(FILE_BYTES).put(VERSION).putInt(boundPort).put(key);
    WholeFile.write(file, out.array(), "rw-------");
  }

  // Agents name volumes by number, so a secret stops working when the list of dirs changes.
  public byte[] secretOf(String containerId) {
    return mac.hashString(containerId + '\n' + String.join("\n", dirs), UTF_8).asBytes();
  }
}
