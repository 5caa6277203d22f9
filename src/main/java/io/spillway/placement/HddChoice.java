package io.spillway.placement;

import io.spillway.protocol.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses among the hard disks. */
final class HddChoice {
  /** A link is worth making only to even out more than this. */
  private static final long HOME_ADVANTAGE_BYTES = 16 << 20;

  /** What a file under way is taken to grow to, so that writers who start together part ways. */
  private static final long UNKNOWN_FILE_BYTES = 64 << 20;

  private final List<Volume> hdds;
  private int turn;

  HddChoice(List<Volume> hdds) {
    this.hdds = hdds;
  }

  /** The least busy disk, of those in the best state. */
  @Nullable Volume leastBusy(Request request, long now) {
    Volume best = null;
    int bestGrade = 0;
    double bestLoad = 0;
    double bytesPerBusyMilli = bytesPerBusyMilli();
    for (Volume hdd : hdds) {
      int grade = grade(hdd, request.hintBytes, request.candidates, now);
      double load =
          hdd.load(bytesPerBusyMilli)
              + laterReads(request, hdd)
              - (hdd.index == request.home ? HOME_ADVANTAGE_BYTES : 0);
      if (grade > bestGrade || (grade == bestGrade && best != null && load < bestLoad)) {
        best = hdd;
        bestGrade = grade;
        bestLoad = load;
      }
    }
    return best;
  }

  /** The next disk in turn, of those in the best state, for files whose bytes nobody reports. */
  @Nullable Volume next(long hintBytes, long candidates, long now) {
    Volume best = null;
    int bestGrade = 0;
    int start = turn;
    for (int step = 1; step <= hdds.size(); step++) {
      int position = (start + step) % hdds.size();
      Volume hdd = hdds.get(position);
      int grade = hdd.goodInYarn ? grade(hdd, hintBytes, candidates, now) : 0;
      if (grade > bestGrade) {
        best = hdd;
        bestGrade = grade;
        turn = position;
      }
    }
    return best;
  }

  /**
   * An application's output is read all at once and later, whatever is busy now. So a file that may
   * stay also weighs what its application has on the disk.
   */
  private static double laterReads(Request request, Volume hdd) {
    Account account = request.container.account;
    if (!account.isLasting(request.kind) && account.isProvenShortLived(request.kind)) {
      return 0;
    }
    double open =
        (double) account.openFiles[hdd.index] * Math.max(request.expectedBytes, UNKNOWN_FILE_BYTES);
    return (account.heldBytes[hdd.index] + open) * account.valuePerByte(Kind.OUTPUT);
  }

  /** What these disks have lately achieved, seeks and all, which turns busy time into bytes. */
  private double bytesPerBusyMilli() {
    double bytes = 0;
    double millis = 1;
    for (Volume hdd : hdds) {
      bytes += hdd.recentDeviceBytes;
      millis += hdd.recentBusyMillis;
    }
    return bytes / millis;
  }

  // Promises play no part: a container could otherwise talk every disk into being full.
  private static int grade(Volume hdd, long hintBytes, long candidates, long now) {
    if (!hdd.isAmong(candidates) || hdd.freeBytes() <= hintBytes) {
      return 0;
    }
    if (!hdd.isUsable(now)) {
      return 1;
    }
    return hdd.measuredRoomBytes() > hintBytes ? 3 : 2;
  }
}
