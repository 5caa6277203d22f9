package io.spillway.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An agent's request for a block of its own application's output, on a connection that carries
 * nothing else. The answer is the number of bytes that follow, which is 0 if the agent should read
 * the original.
 */
public final class BlockRequest {
  public static final int BYTES = 512;

  /** How many such connections a container may have. */
  public static final int MAX_CONNECTIONS = 8;

  private static final int MAX_PATH_BYTES = BYTES - 2 * Short.BYTES - 2 * Long.BYTES;

  public final int volume;

  /** The output's path in the application's dir on that volume. */
  public final String path;

  public final long offset;
  public final long length;

  public BlockRequest(int volume, String path, long offset, long length) {
    this.volume = volume;
    this.path = path;
    this.offset = offset;
    this.length = length;
  }

  /** Returns null if it does not fit in a frame. */
  public byte @Nullable [] toBytes() {
    byte[] name = path.getBytes(US_ASCII);
    if (name.length > MAX_PATH_BYTES || !isInRange(offset) || !isInRange(length)) {
      return null;
    }
    return ByteBuffer.allocate(BYTES)
        .putShort((short) volume)
        .putShort((short) name.length)
        .putLong(offset)
        .putLong(length)
        .put(name)
        .array();
  }

  /** Reads one frame for a node with this many volumes. */
  public static BlockRequest readFrom(ByteBuffer in, int volumes) throws ProtocolException {
    int volume = in.getShort();
    int pathBytes = in.getShort();
    long offset = in.getLong();
    long length = in.getLong();
    byte[] name = new byte[MAX_PATH_BYTES];
    in.get(name);
    if (volume < 0
        || volume >= volumes
        || pathBytes < 0
        || pathBytes > MAX_PATH_BYTES
        || !isInRange(offset)
        || !isInRange(length)) {
      throw new ProtocolException("a request for a block has a number that is out of range");
    }
    return new BlockRequest(volume, new String(name, 0, pathBytes, US_ASCII), offset, length);
  }

  private static boolean isInRange(long bytes) {
    return bytes >= 0 && bytes <= PlacementService.MAX_BYTES;
  }
}
