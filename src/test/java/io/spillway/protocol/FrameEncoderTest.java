package io.spillway.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.BaseEncoding;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

final class FrameEncoderTest {
  private final List<String> frames = new ArrayList<>();
  private final List<Boolean> urgencies = new ArrayList<>();
  private byte[] answer;

  private final PlacementService service =
      new FrameEncoder(
          new Transport() {
            @Override
            public byte[] ask(byte[] frame) {
              frames.add(fieldsOf(frame));
              return answer;
            }

            @Override
            public void tell(byte[] frame, boolean urgent) {
              frames.add(fieldsOf(frame));
              urgencies.add(urgent);
            }
          });

  @Test
  void eachCallIsItsFrameOfVersion1() {
    service.place(7, Kind.SPILL, 100, 6, 2);
    service.placeAgain(8, Kind.FETCH, 200, 4);
    service.extend(7, Kind.SPILL, 0, 10, 20);
    service.wrote(7, Kind.SPILL, 0, 30);
    service.release(7, Kind.PARTITION, 1, 40, 5);
    service.freed(Kind.CACHE, 1, 50);
    service.rescued(7, Kind.SPILL, 0, 60);
    service.fault(Fault.RESCUE_FAILED, 3);
    service.promoted(2, 70);
    service.poll(true, false);
    service.poll(false, true);
    service.placeMove(80, 6);
    service.moved(0, 2, 80);
    service.moved(0, PlacementService.NO_VOLUME, 80);

    assertThat(frames)
        .containsExactly(
            "0001 2 7 0 100 6",
            "0104 -1 8 0 200 4",
            "0201 0 7 10 20 0",
            "0301 0 7 30 0 0",
            "0405 1 7 40 5 0",
            "0506 1 0 0 50 0",
            "0601 0 7 0 60 0",
            "0707 -1 4 0 3 0",
            "0801 2 0 0 70 0",
            "0907 -1 0 0 1 0",
            "0902 -1 0 0 0 0",
            "0A02 -1 0 0 80 6",
            "0B02 0 3 0 80 0",
            "0B02 0 0 0 80 0");
  }

  @Test
  void aHintOutOfRangeIsBroughtWithinIt() {
    service.place(1, Kind.SPILL, -1, 1, 0);
    service.place(1, Kind.SPILL, Long.MAX_VALUE, 1, 0);

    assertThat(frames)
        .containsExactly("0001 0 1 0 0 1", "0001 0 1 0 " + PlacementService.MAX_BYTES + " 1");
  }

  @Test
  void silenceIsNotARefusal() {
    assertThat(service.place(1, Kind.SPILL, 0, 1, 0)).isNull();
    assertThat(service.extend(1, Kind.SPILL, 0, 0, 1)).isNull();
    assertThat(service.poll(false, false)).isNull();

    answerWith(PlacementService.NO_VOLUME, 0);
    assertThat(service.place(1, Kind.SPILL, 0, 1, 0).isNowhere()).isTrue();
    assertThat(service.extend(1, Kind.SPILL, 0, 0, 1).isRefused()).isTrue();
    assertThat(service.poll(false, false).isNone()).isTrue();
  }

  @Test
  void anOrderHasAnIdleTimeOrCoversEverything() {
    answerWith(1, 3000);
    assertThat(service.poll(false, true))
        .usingRecursiveComparison()
        .isEqualTo(MoveOrder.outputIdleFor(1, 3000));

    answerWith(1, -1);
    assertThat(service.poll(false, true))
        .usingRecursiveComparison()
        .isEqualTo(MoveOrder.everythingOn(1));
  }

  @Test
  void smallDeletesWaitUntilTheyAddUp() {
    for (int file = 0; file < 3; file++) {
      service.freed(Kind.SPILL, 0, 600 << 10);
    }
    service.wrote(1, Kind.SPILL, 0, 1);
    service.freed(Kind.SPILL, 0, 600 << 10);

    assertThat(urgencies).containsExactly(false, true, false, true, false);
  }

  private void answerWith(int volume, long bytes) {
    answer = ByteBuffer.allocate(Transport.ANSWER_BYTES).putInt(volume).putLong(bytes).array();
  }

  /** The verb and the kind in hex, then the volume, lease, written, amount and candidates. */
  private static String fieldsOf(byte[] frame) {
    ByteBuffer in = ByteBuffer.wrap(frame, 2, Transport.FRAME_BYTES - 2);
    return String.format(
        "%s %d %d %d %d %d",
        BaseEncoding.base16().encode(frame, 0, 2),
        in.getShort(),
        in.getInt(),
        in.getLong(),
        in.getLong(),
        in.getLong());
  }
}
