package io.spillway.protocol;

import static io.spillway.protocol.PlacementService.MAX_BYTES;
import static io.spillway.protocol.PlacementService.NO_VOLUME;

import io.spillway.protocol.Message.Verb;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Turns an agent's calls into frames. It is as safe for threads as its transport is. */
public final class FrameEncoder implements PlacementService {

  private final Transport transport;
  private final AtomicLong waitingFreedBytes = new AtomicLong();

  public FrameEncoder(Transport transport) {
    this.transport = transport;
  }

  @Override
  public @Nullable Placement place(
      int lease, Kind kind, long hintBytes, long candidates, int homeVolume) {
    return placementOf(ask(frame(Verb.PLACE, kind, homeVolume, lease, 0, hintBytes, candidates)));
  }

  @Override
  public @Nullable Placement placeAgain(int lease, Kind kind, long sizeBytes, long candidates) {
    return placementOf(
        ask(frame(Verb.PLACE_AGAIN, kind, NO_VOLUME, lease, 0, sizeBytes, candidates)));
  }

  @Override
  public @Nullable Extension extend(
      int lease, Kind kind, int volume, long writtenBytes, long neededBytes) {
    Grant answer = ask(frame(Verb.EXTEND, kind, volume, lease, writtenBytes, neededBytes, 0));
    return answer == null ? null : new Extension(answer.bytes);
  }

  @Override
  public void wrote(int lease, Kind kind, int volume, long writtenBytes) {
    tell(frame(Verb.WROTE, kind, volume, lease, writtenBytes, 0, 0));
  }

  @Override
  public void release(int lease, Kind kind, int volume, long writtenBytes, long files) {
    tell(frame(Verb.RELEASE, kind, volume, lease, writtenBytes, files, 0));
  }

  @Override
  public void rescued(int lease, Kind kind, int volume, long sizeBytes) {
    tell(frame(Verb.RESCUED, kind, volume, lease, 0, sizeBytes, 0));
  }

  @Override
  public void freed(Kind kind, int volume, long sizeBytes) {
    byte[] frame = frame(Verb.FREED, kind, volume, 0, 0, sizeBytes, 0);
    if (waitingFreedBytes.addAndGet(bounded(sizeBytes)) >= URGENT_FREED_BYTES) {
      tell(frame);
    } else {
      transport.tell(frame, false);
    }
  }

  @Override
  public void promoted(int volume, long sizeBytes) {
    tell(frame(Verb.PROMOTED, Kind.SPILL, volume, 0, 0, sizeBytes, 0));
  }

  @Override
  public @Nullable MoveOrder poll(boolean busy, boolean knowsLastUse) {
    Kind kind = knowsLastUse ? Kind.OUTPUT : Kind.OTHER;
    Grant answer = ask(frame(Verb.POLL, kind, NO_VOLUME, 0, 0, busy ? 1 : 0, 0));
    if (answer == null) {
      return null;
    }
    return answer.bytes == Grant.EVERYTHING
        ? MoveOrder.everythingOn(answer.volume)
        : MoveOrder.outputIdleFor(answer.volume, answer.bytes);
  }

  @Override
  public @Nullable Placement placeMove(long sizeBytes, long candidates) {
    Grant answer = ask(frame(Verb.MOVE, Kind.OUTPUT, NO_VOLUME, 0, 0, sizeBytes, candidates));
    return answer == null ? null : new Placement(answer.volume, 0);
  }

  @Override
  public void moved(int fromVolume, int toVolume, long sizeBytes) {
    // Older agents leave the lease field at 0, so 0 must stand for NO_VOLUME.
    tell(frame(Verb.MOVED, Kind.OUTPUT, fromVolume, toVolume + 1, 0, sizeBytes, 0));
  }

  @Override
  @SuppressWarnings("EnumOrdinal")
  public @Nullable WrittenBytes takeWritten() {
    WrittenBytes written = new WrittenBytes();
    Reason[] reasons = Reason.values();
    for (int asked = 0; asked < reasons.length; asked++) {
      Grant answer = ask(frame(Verb.WRITTEN, Kind.OTHER, NO_VOLUME, 0, 0, 0, 0));
      if (answer == null && asked == 0) {
        return null;
      }
      if (answer == null || answer.volume < 0) {
        break;
      }
      // A newer NodeManager may know more reasons.
      written.add(
          answer.volume < reasons.length ? reasons[answer.volume] : Reason.NOT_PLACED,
          answer.bytes);
    }
    return written;
  }

  @Override
  @SuppressWarnings("EnumOrdinal")
  public void fault(Fault fault, long times) {
    tell(frame(Verb.FAULT, Kind.OTHER, NO_VOLUME, fault.ordinal(), 0, times, 0));
  }

  private @Nullable Grant ask(byte[] frame) {
    waitingFreedBytes.set(0);
    byte[] answer = transport.ask(frame);
    return answer == null ? null : Grant.readFrom(ByteBuffer.wrap(answer));
  }

  private void tell(byte[] frame) {
    waitingFreedBytes.set(0);
    transport.tell(frame, true);
  }

  private static @Nullable Placement placementOf(@Nullable Grant answer) {
    return answer == null ? null : new Placement(answer.volume, answer.bytes);
  }

  private static byte[] frame(
      Verb verb, Kind kind, int volume, int lease, long written, long amount, long candidates) {
    ByteBuffer frame = ByteBuffer.allocate(Transport.FRAME_BYTES);
    new Message(verb, kind, volume, lease, bounded(written), bounded(amount), candidates)
        .writeTo(frame);
    return frame.array();
  }

  // The service hangs up on a size that is out of range, and Hadoop's hint for "unknown" is -1.
  private static long bounded(long bytes) {
    return Math.max(0, Math.min(bytes, MAX_BYTES));
  }
}
