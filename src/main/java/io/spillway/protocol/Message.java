package io.spillway.protocol;

import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * One frame from an agent. Frames have a fixed size and carry no text, so a container can neither
 * make the NodeManager allocate memory nor name a path to it.
 */
public final class Message {
  public static final int BYTES = Transport.FRAME_BYTES;
  public static final int MAX_VOLUMES = PlacementService.MAX_VOLUMES;
  public static final int NO_VOLUME = PlacementService.NO_VOLUME;

  /** Larger numbers are refused, which keeps the NodeManager's sums from overflowing. */
  public static final long MAX_AMOUNT = PlacementService.MAX_BYTES;

  /** The order is part of the wire format. */
  public enum Verb {
    /** Asks where a file of about {@code amount} bytes goes, if need be on {@code volume}. */
    PLACE,
    /** As PLACE, for a file that flash has failed. */
    PLACE_AGAIN,
    /** Asks for at least {@code amount} more bytes. */
    EXTEND,
    /** Only reports {@code written}. */
    WROTE,
    /** Ends a lease that {@code amount} files used. */
    RELEASE,
    /** {@code amount} bytes were deleted. */
    FREED,
    /** A file was moved to a hard disk in mid-write, when it had {@code amount} bytes. */
    RESCUED,
    /** The fault numbered {@code lease} happened {@code amount} times. */
    FAULT,
    /** A spill of {@code amount} bytes was renamed to be its task's output. */
    PROMOTED,
    /**
     * Asks if output should leave flash. {@code amount} is 1 if the JVM is busy; the kind is OUTPUT
     * if the agent knows when its output was last used.
     */
    POLL,
    /** Asks for a hard disk for {@code amount} bytes of cold output. */
    MOVE,
    /** {@code amount} bytes of cold output have left the volume for {@link Message#destination}. */
    MOVED,
    /** Asks for the bytes of one reason that the agent has written and not yet asked for. */
    WRITTEN;

    private boolean needsVolume() {
      return this != PLACE
          && this != PLACE_AGAIN
          && this != FAULT
          && this != POLL
          && this != MOVE
          && this != WRITTEN;
    }
  }

  private static final Verb[] VERBS = Verb.values();
  private static final Kind[] KINDS = Kind.values();

  public final Verb verb;
  public final Kind kind;
  public final int volume;

  /** The agent's own number for the lease. */
  public final int lease;

  /** Bytes written under the lease since its last frame. */
  public final long written;

  public final long amount;

  /** The volumes that the caller can use, one bit each. */
  public final long candidates;

  public Message(
      Verb verb, Kind kind, int volume, int lease, long written, long amount, long candidates) {
    this.verb = verb;
    this.kind = kind;
    this.volume = volume;
    this.lease = lease;
    this.written = written;
    this.amount = amount;
    this.candidates = candidates;
  }

  /**
   * Where a MOVED output went. The lease field holds that volume plus one, so the 0 that older
   * agents send means {@link #NO_VOLUME}.
   */
  public int destination() {
    return lease - 1;
  }

  @SuppressWarnings("EnumOrdinal")
  public void writeTo(ByteBuffer out) {
    out.put((byte) verb.ordinal()).put((byte) kind.ordinal()).putShort((short) volume);
    out.putInt(lease).putLong(written).putLong(amount).putLong(candidates);
  }

  /** Reads one frame for a node with this many volumes. */
  public static Message readFrom(ByteBuffer in, int volumes) throws ProtocolException {
    Verb verb = VERBS[(int) within("verb", in.get(), 0, VERBS.length - 1)];
    Kind kind = KINDS[(int) within("kind", in.get(), 0, KINDS.length - 1)];

    int volume =
        (int) within("volume", in.getShort(), verb.needsVolume() ? 0 : NO_VOLUME, volumes - 1);
    int lease = in.getInt();
    if (verb == Verb.FAULT) {
      within("fault", lease, 0, Fault.values().length - 1);
    } else if (verb == Verb.MOVED) {
      within("destination", lease - 1L, NO_VOLUME, volumes - 1);
    }
    long written = within("written", in.getLong(), 0, MAX_AMOUNT);
    long amount = within("amount", in.getLong(), 0, MAX_AMOUNT);
    return new Message(verb, kind, volume, lease, written, amount, in.getLong());
  }

  private static long within(String field, long value, long min, long max)
      throws ProtocolException {
    if (value < min || value > max) {
      throw new ProtocolException(field + " " + value + " is not in " + min + ".." + max);
    }
    return value;
  }
}
