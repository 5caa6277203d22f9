package io.spillway.simulator;

import io.spillway.protocol.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** One shuffle on a modelled node: its maps, then its reducers, and the files that they write. */
final class ModelledJob {
  final double submittedAt;

  /** For how long its output stays after its last reducer, as it does in a long-lived session. */
  double lingerSeconds;

  private final TracedApp app;
  private final Random random;
  private final List<TracedFile> files;
  private final List<TracedFile> outputs = new ArrayList<>();
  private final long taskBytes;
  private final long partitions;
  private final int spillsPerMap;
  private final double bytesPerSecond;
  private long maps;
  private long reduces;
  private double mapsDoneAt;
  private double endsAt;

  /** Adds to {@code files} as its tasks run. */
  ModelledJob(
      TracedApp app,
      double submittedAt,
      double outputBytes,
      Random random,
      List<TracedFile> files) {
    this.app = app;
    this.submittedAt = submittedAt;
    this.random = random;
    this.files = files;
    taskBytes = 1 + (long) Math.min(outputBytes, logNormal(random, 1e9, 0.5));
    // The huge jobs, and half of the others, have segments of 10 to 100 KB.
    partitions =
        outputBytes > 1e12 || random.nextBoolean()
            ? 1 + (long) (taskBytes / Math.pow(10, 4 + random.nextDouble()))
            : 1L << (4 + random.nextInt(9));
    spillsPerMap = 1 + random.nextInt(3);
    bytesPerSecond = logNormal(random, 20e6, 0.3);
    maps = 1 + (long) (outputBytes / taskBytes);
    reduces = 1 + (long) (maps * random.nextDouble());
  }

  static double logNormal(Random random, double median, double sigma) {
    return median * Math.exp(sigma * random.nextGaussian());
  }

  boolean hasTaskReady(double now) {
    return maps > 0 || mapsDoneAt <= now;
  }

  boolean hasStartedEveryTask() {
    return reduces == 0;
  }

  /** Starts its next task, and returns when that ends. */
  double startTask(double now) {
    double end = maps > 0 ? map(now) : reduce(now);
    endsAt = Math.max(endsAt, end);
    if (hasStartedEveryTask()) {
      for (TracedFile output : outputs) {
        output.wantedAt = mapsDoneAt;
        output.readAt = mapsDoneAt + random.nextDouble() * (endsAt - mapsDoneAt);
        output.deletedAt = endsAt + lingerSeconds;
      }
    }
    return end;
  }

  private double map(double start) {
    maps--;
    long bytes = spillsPerMap + (long) logNormal(random, (double) taskBytes, 0.2);
    double seconds = 1 + bytes / bytesPerSecond;
    double end = start + seconds;
    TracedFile output = null;
    for (int spill = 0; spill < spillsPerMap; spill++) {
      double at = start + seconds * 0.7 * (spill + 0.5) / spillsPerMap;
      output = file(Kind.SPILL, bytes / spillsPerMap, at, at + seconds * 0.1, end);
    }
    if (spillsPerMap == 1) {
      output.promoted = true;
    } else {
      output = file(Kind.OUTPUT, bytes, start + seconds * 0.75, end, end);
    }
    output.segments = partitions;
    outputs.add(output);
    outputs.add(file(Kind.INDEX, partitions * (isSpark() ? 8 : 24), end, end, end));
    mapsDoneAt = Math.max(mapsDoneAt, end);
    return end;
  }

  private double reduce(double start) {
    reduces--;
    long bytes = 1 + (long) logNormal(random, (double) taskBytes, 0.8);
    double seconds = 1 + bytes / bytesPerSecond;
    file(
        isSpark() ? Kind.SPILL : Kind.FETCH,
        bytes,
        start + seconds * 0.1,
        start + seconds * 0.4,
        start + seconds);
    return start + seconds;
  }

  private boolean isSpark() {
    return app.executors > 0;
  }

  private TracedFile file(Kind kind, long bytes, double created, double finished, double deleted) {
    TracedFile file = new TracedFile(app, kind, isSpark() ? 0 : bytes * 98 / 100, created);
    file.bytes = bytes;
    file.finishedAt = finished;
    file.taskEndsAt = deleted;
    file.wantedAt = deleted;
    file.readAt = deleted;
    file.deletedAt = deleted;
    files.add(file);
    return file;
  }
}
