package io.spillway.endpoint;

import io.spillway.placement.Session;
import io.spillway.protocol.Fault;
import io.spillway.protocol.Grant;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import io.spillway.protocol.MoveOrder;
import io.spillway.protocol.Placement;
import io.spillway.protocol.Reason;
import org.jspecify.annotations.Nullable;

/** Turns a frame back into the call that an agent made. */
final class FrameDecoder {
  private FrameDecoder() {}

  /** Makes the frame's call, and returns the answer if the call has one. */
  @SuppressWarnings("EnumOrdinal")
  static @Nullable Grant call(Session session, Message frame) {
    switch (frame.verb) {
      case PLACE:
        return answer(
            session.place(frame.lease, frame.kind, frame.amount, frame.candidates, frame.volume));
      case PLACE_AGAIN:
        return answer(session.placeAgain(frame.lease, frame.kind, frame.amount, frame.candidates));
      case EXTEND:
        return new Grant(
            frame.volume,
            session.extend(frame.lease, frame.kind, frame.volume, frame.written, frame.amount)
                .grantedBytes);
      case POLL:
        MoveOrder order = session.poll(frame.amount > 0, frame.kind == Kind.OUTPUT);
        return new Grant(order.volume, order.everything ? Grant.EVERYTHING : order.idleMillis);
      case MOVE:
        Placement hdd = session.placeMove(frame.amount, frame.candidates);
        return hdd.isNowhere() ? Grant.NONE : new Grant(hdd.volume, frame.amount);
      case WRITTEN:
        Reason reason = session.untoldReason();
        return reason == null
            ? Grant.NONE
            : new Grant(reason.ordinal(), session.takeWritten(reason));
      case WROTE:
        session.wrote(frame.lease, frame.kind, frame.volume, frame.written);
        return null;
      case RELEASE:
        session.release(frame.lease, frame.kind, frame.volume, frame.written, frame.amount);
        return null;
      case FREED:
        session.freed(frame.kind, frame.volume, frame.amount);
        return null;
      case RESCUED:
        session.rescued(frame.lease, frame.kind, frame.volume, frame.amount);
        return null;
      case PROMOTED:
        session.promoted(frame.volume, frame.amount);
        return null;
      case MOVED:
        session.moved(frame.volume, frame.destination(), frame.amount);
        return null;
      case FAULT:
        session.fault(Fault.values()[frame.lease], frame.amount);
        return null;
    }
    throw new AssertionError(frame.verb);
  }

  private static Grant answer(Placement placement) {
    return new Grant(placement.volume, placement.promisedBytes);
  }
}
