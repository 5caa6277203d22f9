package io.spillway.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.RawClient;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

final class ProtocolTest {
  private static final int VOLUMES = 13;

  @Property(seed = "1")
  void aMessageSurvivesTheWire(
      @ForAll Message.Verb verb,
      @ForAll Kind kind,
      @ForAll @IntRange(max = VOLUMES - 1) int volume,
      @ForAll @IntRange(max = 4) int lease,
      @ForAll @LongRange(max = Message.MAX_AMOUNT) long written,
      @ForAll @LongRange(max = Message.MAX_AMOUNT) long amount,
      @ForAll long candidates)
      throws ProtocolException {
    Message sent = new Message(verb, kind, volume, lease, written, amount, candidates);
    ByteBuffer wire = ByteBuffer.allocate(Message.BYTES);
    sent.writeTo(wire);

    assertThat(wire.hasRemaining()).isFalse();
    assertThat(Message.readFrom(ByteBuffer.wrap(wire.array()), VOLUMES))
        .usingRecursiveComparison()
        .isEqualTo(sent);
  }

  @Property(seed = "2", tries = 2000)
  void aDamagedFrameIsRefusedOrWithinLimits(
      @ForAll @IntRange(max = Message.BYTES - 1) int position, @ForAll byte value) {
    byte[] frame = RawClient.frame(Message.Verb.EXTEND, 1, 1, 1);
    frame[position] = value;
    try {
      Message read = Message.readFrom(ByteBuffer.wrap(frame), VOLUMES);
      assertThat(read.volume).isBetween(Message.NO_VOLUME, VOLUMES - 1);
      assertThat(read.amount).isBetween(0L, Message.MAX_AMOUNT);
      assertThat(read.written).isBetween(0L, Message.MAX_AMOUNT);
    } catch (ProtocolException refused) {
      assertThat(refused).hasMessageContaining("is not in");
    }
  }

  @Test
  void aProofHoldsForOneSecretPortAndSide() {
    byte[] hello =
        Handshake.hello(Handshake.Purpose.PLACEMENT, "container_1_0001_01_000002", new byte[16]);
    byte[] proof = new Handshake(new byte[] {1}, 80, hello, new byte[16]).agentProof();

    assertThat(proof)
        .isNotEqualTo(new Handshake(new byte[] {2}, 80, hello, new byte[16]).agentProof())
        .isNotEqualTo(new Handshake(new byte[] {1}, 81, hello, new byte[16]).agentProof())
        .isNotEqualTo(new Handshake(new byte[] {1}, 80, hello, new byte[16]).serviceProof());
  }

  @Test
  void aTicketSurvivesTheWire() throws IOException {
    Ticket ticket = new Ticket(4242, "container_1", new byte[32], Arrays.asList("/a", "/é"), 2);

    assertThat(Ticket.fromBytes(ticket.toBytes())).usingRecursiveComparison().isEqualTo(ticket);
  }

  // Containers outlive an upgrade, so a newer service must read these bytes as this one does.
  @Test
  void theWireFormatOfVersion1IsFixed() {
    ByteBuffer frame = ByteBuffer.allocate(Message.BYTES);
    new Message(Message.Verb.MOVED, Kind.OTHER, 2, 3, 4, 5, 6).writeTo(frame);
    byte[] hello =
        Handshake.hello(Handshake.Purpose.PLACEMENT, "c", new byte[Handshake.NONCE_BYTES]);

    assertThat(frame.array())
        .asHexString()
        .isEqualTo("0B07000200000003000000000000000400000000000000050000000000000006");
    assertThat(Arrays.toString(Message.Verb.values()))
        .startsWith(
            "[PLACE, PLACE_AGAIN, EXTEND, WROTE, RELEASE, FREED, RESCUED, FAULT, PROMOTED, POLL, MOVE, MOVED");
    assertThat(Arrays.toString(Kind.values()))
        .startsWith("[SCRATCH, SPILL, OUTPUT, INDEX, FETCH, PARTITION, CACHE, OTHER");
    assertThat(new Handshake(new byte[32], 80, hello, new byte[16]).agentProof())
        .asHexString()
        .isEqualTo("C15670152771E7B0FBD13F6A2FEAE3846D90BE4D49BC40C64C9E8CB076B06A19");
  }
}
