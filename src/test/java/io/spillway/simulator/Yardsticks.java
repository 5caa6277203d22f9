package io.spillway.simulator;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** The two figures that the policy is set between. */
final class Yardsticks {
  private static final int PERIODS = 500;
  private static final int ROUNDS = 400;

  private Yardsticks() {}

  /** What flash saves if every file gets it that fits, and windows cost nothing. */
  static double firstFit(List<TracedFile> trace, long ceilingBytes) {
    List<TracedFile> inOrder = new ArrayList<>(trace);
    inOrder.sort(Comparator.comparingDouble(file -> file.createdAt));
    PriorityQueue<TracedFile> held =
        new PriorityQueue<>(Comparator.comparingDouble(file -> file.deletedAt));
    long used = 0;
    double saved = 0;
    for (TracedFile file : inOrder) {
      while (!held.isEmpty() && held.peek().deletedAt <= file.createdAt) {
        used -= held.remove().bytes;
      }
      if (used + file.bytes <= ceilingBytes) {
        used += file.bytes;
        saved += file.hddSeconds();
        held.add(file);
      }
    }
    return saved;
  }

  /**
   * More than any choice of files could save, even one that knew the future. Give each period a
   * rent for a byte of flash. No choice saves more than the rent of the whole drive plus what each
   * file is worth beyond its own rent. A file may stay, be moved once it has been read, or overflow
   * and rent a window. That holds for any rents, and this looks for the lowest sum.
   */
  static double clairvoyantBound(List<TracedFile> trace, long ceilingBytes) {
    double start = trace.stream().mapToDouble(file -> file.createdAt).min().getAsDouble();
    double end = trace.stream().mapToDouble(file -> file.deletedAt).max().getAsDouble();
    double period = (end - start) / PERIODS * 1.000001;
    double best = trace.stream().mapToDouble(TracedFile::hddSeconds).sum();
    double[] rent = new double[PERIODS];
    Arrays.fill(rent, best / ceilingBytes / PERIODS / 10);
    for (int round = 0; round < ROUNDS; round++) {
      double[] rentBefore = new double[PERIODS + 1];
      for (int at = 0; at < PERIODS; at++) {
        rentBefore[at + 1] = rentBefore[at] + rent[at];
      }
      double sum = rentBefore[PERIODS] * ceilingBytes;
      double[] change = new double[PERIODS + 1];
      for (TracedFile file : trace) {
        double created = (file.createdAt - start) / period;
        double wanted = (file.wantedAt - start) / period;
        double read = (file.readAt - start) / period;
        double deleted = (file.deletedAt - start) / period;
        double before = interpolate(rentBefore, created);
        double untilRead = interpolate(rentBefore, read);
        double kept = file.hddSeconds() - file.bytes * (interpolate(rentBefore, deleted) - before);
        double moved = file.hddSeconds() - file.writeSeconds() - file.bytes * (untilRead - before);
        // A window costs least where its rent equals the time of the seeks that are left.
        double windowRent = Math.max(1e-300, untilRead - interpolate(rentBefore, wanted));
        double window =
            Math.min(
                file.bestWindowBytes(),
                Math.sqrt(TracedFile.SEEK_SECONDS * file.bytes / windowRent));
        window = file.readSeconds(window) + window * windowRent < file.readSeconds(0) ? window : 0;
        double overflowed =
            file.readSeconds(file.bestWindowBytes())
                - file.readSeconds(window)
                - window * windowRent;
        double worth = Math.max(kept, Math.max(moved, overflowed));
        sum += worth;
        boolean gotFlash = worth > overflowed;
        long bytes = gotFlash ? file.bytes : (long) window;
        step(change, gotFlash ? created : wanted, bytes);
        step(change, worth == kept ? deleted : read, -bytes);
      }
      best = Math.min(best, sum);
      double held = 0;
      for (int at = 0; at < PERIODS; at++) {
        held += change[at];
        rent[at] *= Math.exp(Math.min(1, held / ceilingBytes - 1) * 3 / Math.sqrt(round + 1.0));
      }
    }
    return best;
  }

  private static double interpolate(double[] values, double at) {
    int whole = (int) at;
    return values[whole] + (at - whole) * (values[whole + 1] - values[whole]);
  }

  private static void step(double[] change, double at, long bytes) {
    int whole = (int) at;
    change[whole] += (1 - (at - whole)) * bytes;
    change[whole + 1] += (at - whole) * bytes;
  }
}
