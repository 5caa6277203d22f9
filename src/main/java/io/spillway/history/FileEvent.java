package io.spillway.history;

import static com.google.common.base.Preconditions.checkArgument;

import io.spillway.protocol.Kind;
import java.nio.ByteBuffer;

/** A step in the life of a sample, which stands for one large file or many small ones. */
@SuppressWarnings("EnumOrdinal")
public final class FileEvent {
  /**
   * The type and kind take 1 byte, the time 2, and the id, application, size and segments 4 each.
   */
  static final int MAX_BYTES = 19;

  /** The kind is stored in the low bits of an event's first byte, and the type above it. */
  private static final int KIND_BITS = 4;

  private static final Type[] TYPES = Type.values();
  private static final Kind[] KINDS = Kind.values();

  /** The order of these constants is part of the stored format. */
  public enum Type {
    WRITTEN,
    /** The sample was written before this file of the history began, and is still on disk. */
    HELD,
    DELETED,
    /** A spill was renamed to be its task's output. */
    PROMOTED,
    /** The application whose number is the id has ended, and all its samples are gone. */
    ENDED
  }

  public final Type type;
  public final long millis;
  public final int id;
  public Kind kind = Kind.OTHER;
  public int application;
  public float bytes;

  /** The number of parts in which reducers fetch the file, or 0 if that is unknown. */
  public float segments;

  FileEvent(Type type, long millis, int id) {
    this.type = type;
    this.millis = millis;
    this.id = id;
  }

  FileEvent of(int application, Kind kind, double bytes, double segments) {
    this.application = application;
    this.kind = kind;
    this.bytes = (float) bytes;
    this.segments = (float) segments;
    return this;
  }

  void writeTo(ByteBuffer out, Minute minute) {
    long millisBeforeEnd = Math.max(0, Math.min(minute.endMillis - millis, Character.MAX_VALUE));
    out.put((byte) (type.ordinal() << KIND_BITS | kind.ordinal()))
        .putChar((char) millisBeforeEnd)
        .putInt(id);
    if (describesFile(type)) {
      out.putInt(application).putFloat(bytes).putFloat(segments);
    }
  }

  /** Throws an {@link IllegalArgumentException} for an event that no node writes. */
  static FileEvent readFrom(ByteBuffer in, Minute minute) {
    int typeAndKind = Byte.toUnsignedInt(in.get());
    int type = typeAndKind >> KIND_BITS;
    int kind = typeAndKind & ((1 << KIND_BITS) - 1);
    checkArgument(type < TYPES.length, "an event has the unknown type %s", type);
    checkArgument(kind < KINDS.length, "an event has the unknown kind of file %s", kind);
    FileEvent event = new FileEvent(TYPES[type], minute.endMillis - in.getChar(), in.getInt());
    return describesFile(event.type)
        ? event.of(in.getInt(), KINDS[kind], readAmount(in), readAmount(in))
        : event;
  }

  private static float readAmount(ByteBuffer in) {
    float amount = in.getFloat();
    checkArgument(
        amount >= 0 && amount < Minute.LARGEST_FIGURE,
        "an event has the impossible size %s",
        amount);
    return amount;
  }

  private static boolean describesFile(Type type) {
    return type == Type.WRITTEN || type == Type.HELD;
  }
}
