package io.spillway.placement;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.stream.IntStream;

/** The node's local dirs, in the order in which tickets number them. */
final class Volumes {
  /** The set of candidates that has every volume in it. */
  static final long ANY = -1L;

  final ImmutableList<Volume> all;
  final ImmutableList<Volume> flash;
  final ImmutableList<Volume> hdds;

  Volumes(List<Ceiling> ceilings, long flashBits) {
    all =
        IntStream.range(0, ceilings.size())
            .mapToObj(
                index -> new Volume(index, (flashBits >>> index & 1) != 0, ceilings.get(index)))
            .collect(toImmutableList());
    flash = all.stream().filter(volume -> volume.flash).collect(toImmutableList());
    hdds = all.stream().filter(volume -> !volume.flash).collect(toImmutableList());
  }

  Volume get(int index) {
    return all.get(index);
  }

  void endProbe(int index, Reading reading, long now) {
    boolean remounted = get(index).reading().device != reading.device;
    get(index).endProbe(reading, now);
    if (remounted) {
      all.forEach(volume -> volume.findSiblingsAmong(all));
    }
  }

  /** The ceilings of the usable drives, summed. */
  long usableFlashCeilingBytes(long now) {
    long bytes = 0;
    for (Volume volume : flash) {
      bytes += volume.isUsable(now) ? volume.ceilingBytes() / volume.volumesSharingRoom() : 0;
    }
    return bytes;
  }
}
