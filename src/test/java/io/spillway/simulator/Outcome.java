package io.spillway.simulator;

import java.util.List;
import java.util.function.Predicate;

/** What became of a trace's files. */
final class Outcome {
  private static final double NEARLY_FULL = 0.8;

  private final List<TracedFile> trace;
  private double spentSeconds;
  private double overflowedBytes;
  private double movedBytes;
  private double smallBytesOnHdds;

  /** What overflowed or was moved before the drive had ever been 80% full. */
  double earlyBytes;

  Outcome(List<TracedFile> trace) {
    this.trace = trace;
  }

  void overflowed(TracedFile file, SimulatedDisks disks) {
    overflowedBytes += (double) file.bytes;
    wroteOnHdd(file, disks);
  }

  void moved(TracedFile file, SimulatedDisks disks) {
    movedBytes += (double) file.bytes;
    wroteOnHdd(file, disks);
  }

  void readFromHdd(TracedFile file, double windowBytes, SimulatedDisks disks) {
    spend(file.readSeconds(windowBytes), disks);
    smallBytesOnHdds += file.app.small ? (double) file.bytes : 0;
  }

  /** The hard-disk time that flash has saved, less the cost of moves and of windows too small. */
  double savedSeconds() {
    return trace.stream().mapToDouble(TracedFile::hddSeconds).sum() - spentSeconds;
  }

  /** What windows of the best size would save on hard disks, if they cost nothing. */
  private double readAheadSeconds() {
    return trace.stream()
        .mapToDouble(file -> file.readSeconds(0) - file.readSeconds(file.bestWindowBytes()))
        .sum();
  }

  /** Its share of a bound, where both count what they save against hard disks alone. */
  double shareWithWindows(double boundSeconds) {
    return (savedSeconds() + readAheadSeconds()) / (boundSeconds + readAheadSeconds());
  }

  /** The share of all bytes that never touched a hard disk. */
  double flashShare() {
    return 1 - (overflowedBytes + movedBytes) / bytesOf(file -> true);
  }

  double movedShare() {
    return movedBytes / bytesOf(file -> true);
  }

  /** The share of small jobs' bytes that were on flash until they had been read. */
  double smallJobsShare() {
    return 1 - smallBytesOnHdds / Math.max(1, bytesOf(file -> file.app.small));
  }

  private void wroteOnHdd(TracedFile file, SimulatedDisks disks) {
    earlyBytes += disks.peakBytes < NEARLY_FULL * disks.capacityBytes ? (double) file.bytes : 0;
    spend(file.writeSeconds(), disks);
  }

  private void spend(double seconds, SimulatedDisks disks) {
    spentSeconds += seconds;
    disks.keepHddsBusyFor(seconds);
  }

  private double bytesOf(Predicate<TracedFile> which) {
    return trace.stream().filter(which).mapToDouble(file -> (double) file.bytes).sum();
  }
}
