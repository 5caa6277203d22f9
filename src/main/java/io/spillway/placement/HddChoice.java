package io.spillway.placement;

import io.spillway.protocol.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses among the hard disks. */
final class HddChoice {
  /** A file that is not on its home disk needs a link, which is not worth it for less load. */
  private static final long HOME_ADVANTAGE_BYTES = 16 << 20;

  /** An open file counts as this large, so that writers who start together get different disks. */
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
          hdd.load().inBytes(bytesPerBusyMilli)
              + (double) hdd.promisedBytes()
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
      int grade = hdd.isGoodInYarn() ? grade(hdd, hintBytes, candidates, now) : 0;
      if (grade > bestGrade) {
        best = hdd;
        bestGrade = grade;
        turn = position;
      }
    }
    return best;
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

  // Promises are left out, or a container could make every disk look full just by asking.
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
