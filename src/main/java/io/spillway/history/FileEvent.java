package io.spillway.history;

import io.spillway.protocol.Kind;
import java.nio.ByteBuffer;

/** A step in the life of a piece: one large file, or many small ones taken together. */
@SuppressWarnings("EnumOrdinal")
public final class FileEvent {
  static final int MAX_BYTES = 19;

  private static final Type[] TYPES = Type.values();
  private static final Kind[] KINDS = Kind.values();

  /** The order is part of the format. */
  public enum Type {
    WRITTEN,
    /** It was written before this file of the history began. */
    HELD,
    DELETED,
    PROMOTED,
    /** The application whose number is the id has ended, and all its pieces are gone. */
    ENDED
  }

  public final Type type;
  public final long millis;
  public final int id;
  public Kind kind = Kind.OTHER;
  public int application;
  public float bytes;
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
    out.put((byte) (type.ordinal() << 4 | kind.ordinal()))
        .putChar((char) millisBeforeEnd)
        .putInt(id);
    if (isBirth(type)) {
      out.putInt(application).putFloat(bytes).putFloat(segments);
    }
  }

  static FileEvent readFrom(ByteBuffer in, Minute minute) {
    int typeAndKind = in.get();
    FileEvent event =
        new FileEvent(TYPES[typeAndKind >> 4], minute.endMillis - in.getChar(), in.getInt());
    return isBirth(event.type)
        ? event.of(in.getInt(), KINDS[typeAndKind & 15], in.getFloat(), in.getFloat())
        : event;
  }

  private static boolean isBirth(Type type) {
    return type == Type.WRITTEN || type == Type.HELD;
  }
}
