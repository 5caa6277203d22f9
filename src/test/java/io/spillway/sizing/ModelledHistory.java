package io.spillway.sizing;

import io.spillway.history.Figure;
import io.spillway.history.HistoryWriter;
import io.spillway.history.Minute;
import io.spillway.history.Sampler;
import io.spillway.protocol.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * Makes up the history of an HDD-only node with the figures that Twitter published: 1.5 TB written
 * a day, and temporary data of 400 GB at p99.9 and 1.75 TB at most.
 */
public final class ModelledHistory {
  static final long START_MILLIS = TimeUnit.DAYS.toMillis(20_780);

  private static final double DAILY_BYTES = 1.5e12;
  private static final int DAY_MINUTES = 1440;
  private static final int HDDS = 12;

  private final Random random;
  private long now;
  private final Sampler sampler = new Sampler(() -> now);
  private final List<Job> jobs = new ArrayList<>();

  private int lastJob;

  /** It writes its output evenly, with as much again in spills, and ends a while later. */
  private final class Job {
    final int number = ++lastJob;
    final double bytesPerMinute;
    int writingMinutes;
    int readingMinutes;
    double heldBytes;

    Job(double outputBytes, int writingMinutes, int readingMinutes) {
      bytesPerMinute = outputBytes / writingMinutes;
      this.writingMinutes = writingMinutes;
      this.readingMinutes = readingMinutes;
    }
  }

  private ModelledHistory(long seed) {
    random = new Random(seed);
  }

  /** Node 0 has the month's one huge job. */
  public static void write(Path dir, int node, int days) throws IOException {
    write(dir, "node" + node, node, days);
  }

  static void write(Path dir, String name, int node, int days) throws IOException {
    ModelledHistory model = new ModelledHistory(node);
    HistoryWriter writer = new HistoryWriter(dir, () -> name);
    for (int minute = 0; minute < days * DAY_MINUTES; minute++) {
      model.now = START_MILLIS + (minute + 1) * 60_000L;
      model.submit(minute, node);
      writer.append(model.work(), model.sampler);
    }
  }

  // Each day has a large job, and small ones that make up the rest, more of them by day.
  private void submit(int minute, int node) {
    if (minute % DAY_MINUTES == 600 + 37 * node % 400) {
      boolean huge = node == 0 && minute / DAY_MINUTES == 17;
      jobs.add(
          huge ? new Job(1.72e12, 40, 2) : new Job(2.2e11 + 1.7e11 * random.nextDouble(), 40, 12));
    }
    double meanSmallBytes = (DAILY_BYTES / 2 - 3.1e11) / (DAY_MINUTES / 10.0);
    if (random.nextDouble() < 0.1 * (1 - 0.6 * Math.cos(2 * Math.PI * minute / DAY_MINUTES))) {
      jobs.add(new Job(meanSmallBytes * Math.exp(0.8 * random.nextGaussian() - 0.32), 5, 25));
    }
  }

  private Minute work() {
    Minute minute = new Minute(now);
    double written = 0;
    for (Job job : jobs) {
      if (job.writingMinutes-- > 0) {
        int files = 1 + (int) (job.bytesPerMinute / 2e9);
        long bytes = (long) (job.bytesPerMinute / files);
        for (int file = 0; file < files; file++) {
          sampler.finished(job.number, Kind.SPILL, bytes, 0, false);
          sampler.finished(job.number, Kind.OUTPUT, bytes, 500, false);
          sampler.deleted(job.number, Kind.SPILL, bytes);
        }
        job.heldBytes += job.bytesPerMinute;
        written += 2 * job.bytesPerMinute;
      } else if (--job.readingMinutes == 0) {
        sampler.ended(job.number);
      }
      minute.add(Figure.TEMPORARY_BYTES, job.heldBytes);
    }
    jobs.removeIf(job -> job.readingMinutes == 0);
    double hddBytes = 2 * written + 4e8 * (0.5 + random.nextDouble());
    minute.add(Figure.SECONDS, 60);
    minute.add(Figure.HDDS, HDDS);
    minute.add(Figure.HDD_BYTES, hddBytes);
    minute.add(Figure.HDD_OPERATIONS, hddBytes / 256e3);
    minute.add(Figure.HDD_BUSY_SECONDS, Math.min(60 * HDDS, hddBytes / 45e6));
    minute.add(Figure.CPU_SHARE, Math.min(0.9, 0.2 + written / 2e10));
    return minute;
  }
}
