package io.spillway.placement;

import io.spillway.protocol.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Chooses among the hard disks. */
final class HddChoice {
  /** A file that is not on its home disk needs a link, which is not worth it for less load. */
  private static final long HOME_ADVANTAGE_BYTES = 16 << 20;

  /** An open file counts as this large, so that writers who start together get different disks. */
  private static final long UNKNOWN_FILE_BYTES = 64 << 20;

  /** Few tasks write this much, so more free space makes no ordinary file any safer. */
  private static final long AMPLE_BYTES = 16L << 30;

  /** A file that is already large needs room to grow by this many times its size. */
  private static final int AMPLE_GROWTH = 4;

  /** On small or full disks, half of the roomiest one's space is ample, so that several qualify. */
  private static final int NEARLY_ROOMIEST_DIVISOR = 2;

  private final List<Volume> hdds;

  /** The index of the volume that {@link #next} chose last. */
  private int lastInTurn;

  HddChoice(List<Volume> hdds) {
    this.hdds = hdds;
    lastInTurn = hdds.isEmpty() ? 0 : hdds.get(0).index;
  }

  /** The least busy of the best disks, or null if none has room. */
  @Nullable Volume leastBusy(Request request, long now) {
    List<Volume> disks = withRoom(request.hintBytes, request.candidates);
    keepBest(disks, request.hintBytes, Math.max(request.hintBytes, request.expectedBytes), now);
    Volume best = null;
    double bestLoad = 0;
    double bytesPerBusyMilli = bytesPerBusyMilli();
    for (Volume hdd : disks) {
      double load =
          hdd.load().inBytes(bytesPerBusyMilli)
              + (double) hdd.promisedBytes()
              + laterReads(request, hdd)
              - (hdd.index == request.home ? HOME_ADVANTAGE_BYTES : 0);
      if (best == null || load < bestLoad) {
        best = hdd;
        bestLoad = load;
      }
    }
    return best;
  }

  /** What one hard disk has left, or no limit if there is no such disk. */
  long freeBytesOf(int volume) {
    return hdds.stream()
        .filter(hdd -> hdd.index == volume)
        .mapToLong(Volume::freeBytes)
        .findAny()
        .orElse(Long.MAX_VALUE);
  }

  double meanFreeBytes() {
    return hdds.stream()
        .filter(Volume::isGoodInYarn)
        .mapToLong(Volume::freeBytes)
        .average()
        .orElse(0);
  }

  /** The next of the best disks in turn, for files whose bytes nobody reports. */
  @Nullable Volume next(long hintBytes, long candidates, long now) {
    List<Volume> disks = withRoom(hintBytes, candidates);
    disks.removeIf(hdd -> !hdd.isGoodInYarn());
    if (disks.isEmpty()) {
      return null;
    }
    keepBest(disks, hintBytes, hintBytes, now);
    prefer(disks, hdd -> hdd.index > lastInTurn);
    lastInTurn = disks.get(0).index;
    return disks.get(0);
  }

  // Promises are left out, or a container could make every disk look full just by asking.
  private List<Volume> withRoom(long hintBytes, long candidates) {
    List<Volume> disks = new ArrayList<>(hdds);
    disks.removeIf(hdd -> !hdd.isAmong(candidates) || hdd.freeBytes() <= hintBytes);
    return disks;
  }

  /** Room to grow comes before YARN's threshold, since only a disk that runs out fails a write. */
  private static void keepBest(List<Volume> disks, long hintBytes, long likelyBytes, long now) {
    prefer(disks, hdd -> isSound(hdd, now));
    long mostSpare = disks.stream().mapToLong(Volume::freeBytes).max().orElse(0) - hintBytes;
    long ample =
        Math.min(
            Math.max(AMPLE_BYTES, AMPLE_GROWTH * likelyBytes), mostSpare / NEARLY_ROOMIEST_DIVISOR);
    prefer(disks, hdd -> hdd.freeBytes() - hintBytes >= ample);
    prefer(disks, hdd -> hdd.isUsable(now));
    prefer(disks, hdd -> hdd.measuredRoomBytes() > hintBytes);
  }

  /** Whether the disk answers, and YARN has nothing against it except perhaps that it is full. */
  private static boolean isSound(Volume hdd, long now) {
    return hdd.isReadable(now) && (hdd.isGoodInYarn() || hdd.measuredRoomBytes() <= 0);
  }

  /** Keeps only the disks that pass the test, unless none does. */
  private static void prefer(List<Volume> disks, Predicate<Volume> test) {
    if (disks.stream().anyMatch(test)) {
      disks.removeIf(test.negate());
    }
  }

  /**
   * An application's output is read later and all at once, whichever disk is busy now. So for a
   * file that may become output, what the application already has on the disk counts as load.
   */
  private static double laterReads(Request request, Volume hdd) {
    Account account = request.container.account;
    FileProfile profile = account.profile();
    if (!profile.isLasting(request.kind) && !profile.mayBecomeOutput(request.kind)) {
      return 0;
    }
    double open =
        (double) account.openFilesOn(hdd) * Math.max(request.expectedBytes, UNKNOWN_FILE_BYTES);
    return (account.heldOn(hdd).bytes() + open) * profile.valuePerByte(Kind.OUTPUT);
  }

  /** The speed that these disks have lately reached, seeks included. It turns time into bytes. */
  private double bytesPerBusyMilli() {
    double bytes = 0;
    double millis = 1;
    for (Volume hdd : hdds) {
      bytes += hdd.load().deviceBytes();
      millis += hdd.load().busyMillis();
    }
    return bytes / millis;
  }
}
