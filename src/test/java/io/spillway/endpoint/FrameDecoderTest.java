package io.spillway.endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.placement.Ceiling;
import io.spillway.placement.Ledger;
import io.spillway.placement.PlacementListener;
import io.spillway.placement.Reading;
import io.spillway.placement.Role;
import io.spillway.placement.Session;
import io.spillway.placement.Traffic;
import io.spillway.protocol.FrameEncoder;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import io.spillway.protocol.MoveOrder;
import io.spillway.protocol.PlacementService;
import io.spillway.protocol.Transport;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Collections;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Calls go through the encoder, the wire's checks and the decoder to a real ledger. */
final class FrameDecoderTest {
  private static final long GB = 1_000_000_000;
  private static final int VOLUMES = 3;
  private static final Ceiling CEILING = new Ceiling(1, 0, 0, Ceiling.NO_SIZE);

  private final Ledger ledger =
      new Ledger(Collections.nCopies(VOLUMES, CEILING), 1, new PlacementListener() {}, () -> 0);
  private PlacementService agent;

  @BeforeEach
  void writeAnOutputOnFlash() {
    for (int volume = 0; volume < VOLUMES; volume++) {
      ledger.endProbe(volume, Reading.of(volume, 10 * GB, 10 * GB, Traffic.UNKNOWN));
    }
    ledger.containerStarted("app", "ann", "container", Role.TASK);
    agent = new FrameEncoder(transportTo(ledger.openSession("container")));
    agent.release(1, Kind.OUTPUT, agent.place(1, Kind.OUTPUT, GB, -1L, 1).volume, GB, 1);
  }

  @Test
  void aMoveCarriesItsDestination() {
    assertThat(agent.placeMove(GB, 1 << 2).volume).isEqualTo(2);
    agent.moved(0, 2, GB);
    assertThat(ledger.temporaryBytes()).isEqualTo(GB);

    agent.freed(Kind.OUTPUT, 2, GB);
    assertThat(ledger.temporaryBytes()).isZero();
  }

  @Test
  void anOlderAgentsMoveHasNoDestination() {
    agent.moved(0, PlacementService.NO_VOLUME, GB);

    assertThat(ledger.temporaryBytes()).isZero();
  }

  @Test
  void aDestinationThatIsNoVolumeIsRefused() {
    assertThatThrownBy(() -> agent.moved(0, VOLUMES, GB))
        .hasRootCauseMessage("destination 3 is not in -1..2");
    assertThatThrownBy(() -> agent.moved(0, -2, GB))
        .hasRootCauseMessage("destination -2 is not in -1..2");
  }

  @Test
  void aDrainReachesTheAgentAsAnOrderToMoveEverything() {
    assertThat(agent.poll(false, true).isNone()).isTrue();
    ledger.configure(0, CEILING, true);

    assertThat(agent.poll(false, true))
        .usingRecursiveComparison()
        .isEqualTo(MoveOrder.everythingOn(0));
  }

  private static Transport transportTo(Session session) {
    return new Transport() {
      @Override
      public byte[] ask(byte[] frame) {
        ByteBuffer answer = ByteBuffer.allocate(ANSWER_BYTES);
        FrameDecoder.call(session, read(frame)).writeTo(answer);
        return answer.array();
      }

      @Override
      public void tell(byte[] frame, boolean urgent) {
        assertThat(FrameDecoder.call(session, read(frame))).isNull();
      }
    };
  }

  private static Message read(byte[] frame) {
    try {
      return Message.readFrom(ByteBuffer.wrap(frame), VOLUMES);
    } catch (ProtocolException e) {
      throw new UncheckedIOException(e);
    }
  }
}
