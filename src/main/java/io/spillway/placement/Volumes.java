package io.spillway.placement;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** The node's local dirs, in the order in which tickets number them. */
final class Volumes {
  /** The set of candidates that has every volume in it. */
  static final long ANY = -1L;

  /** A node that has only flash has nothing to steer, so its dirs are watched as hard disks are. */
  final boolean allFlash;

  final ImmutableList<Volume> all;
  final ImmutableList<Volume> flash;
  final ImmutableList<Volume> hdds;

  Volumes(List<Ceiling> ceilings, long flashBits) {
    allFlash = flashBits != 0 && Long.bitCount(flashBits) == ceilings.size();
    all =
        IntStream.range(0, ceilings.size())
            .mapToObj(index ->
                new Volume(index, !allFlash && (flashBits >>> index & 1) != 0, ceilings.get(index)))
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
    return sumOverUsableFlash(Volume::ceilingBytes, now);
  }

  long usableFlashRoomBytes(long now) {
    return sumOverUsableFlash(volume -> Math.max(0, volume.roomForNewFiles()), now);
  }

  private long sumOverUsableFlash(ToLongFunction<Volume> figure, long now) {
    long bytes = 0;
    for (Volume volume : flash) {
      bytes += volume.isUsable(now) ? figure.applyAsLong(volume) / volume.volumesSharingRoom() : 0;
    }
    return bytes;
  }
}
