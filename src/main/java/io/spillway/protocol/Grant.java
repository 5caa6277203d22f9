package io.spillway.protocol;

import java.nio.ByteBuffer;

/**
 * The answer to a message that asks. To POLL, its bytes are milliseconds of idleness. To WRITTEN,
 * its volume is the number of a {@link Reason}.
 */
public final class Grant {
  public static final int BYTES = Transport.ANSWER_BYTES;

  /** In answer to POLL: indexes too are to leave the volume, however lately they were used. */
  public static final long EVERYTHING = -1;

  /** Nothing has room. */
  public static final Grant NONE = new Grant(Message.NO_VOLUME, 0);

  public final int volume;
  public final long bytes;

  public Grant(int volume, long bytes) {
    this.volume = volume;
    this.bytes = bytes;
  }

  public void writeTo(ByteBuffer out) {
    out.putInt(volume).putLong(bytes);
  }

  public static Grant readFrom(ByteBuffer in) {
    return new Grant(in.getInt(), in.getLong());
  }
}
