package io.spillway.simulator;

import static java.util.stream.Collectors.toList;

import io.spillway.protocol.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;

/**
 * Makes up half a day on a dense node: 48 containers, a stream of small jobs with a long tail, and
 * a few huge ones that together hold up to 10 TB.
 */
final class ModelledNode {
  static final long FLASH_BYTES = 6_400_000_000_000L;

  private static final int CONTAINERS = 48;
  private static final double SECONDS_MODELLED = 12 * 3600;
  private static final double HUGE_BYTES = 10e12;

  private final Random random;
  private final List<TracedFile> files = new ArrayList<>();
  private final List<Job> jobs = new ArrayList<>();

  private final class Job {
    final String name = "job" + jobs.size();
    final double submittedAt;
    final long taskBytes = (long) logNormal(1e9, 0.5);
    final long partitions = 1L << (4 + random.nextInt(9));
    final boolean spark = random.nextInt(3) == 0;
    final int spillsPerMap = 1 + random.nextInt(3);
    final double bytesPerSecond = logNormal(20e6, 0.3);
    final List<TracedFile> outputs = new ArrayList<>();
    long maps;
    long reduces;
    double mapsDoneAt;
    double endsAt;

    Job(double submittedAt, double outputBytes) {
      this.submittedAt = submittedAt;
      maps = 1 + (long) (outputBytes / taskBytes);
      reduces = 1 + (long) (maps * random.nextDouble());
    }
  }

  private ModelledNode(long seed) {
    random = new Random(seed);
  }

  static List<TracedFile> trace(long seed) {
    ModelledNode node = new ModelledNode(seed);
    node.submit();
    node.schedule();
    return node.files;
  }

  private void submit() {
    for (double at = 0; at < SECONDS_MODELLED; at -= 120 * Math.log(random.nextDouble())) {
      jobs.add(new Job(at, Math.min(5e11, logNormal(5e9, 1.6))));
    }
    int huge = 1 + random.nextInt(3);
    for (int job = 0; job < huge; job++) {
      jobs.add(new Job(random.nextDouble() * SECONDS_MODELLED / 6, HUGE_BYTES / huge));
    }
  }

  /** Each container that falls free takes a task of any job that has one ready. */
  private void schedule() {
    PriorityQueue<Double> freeAt = new PriorityQueue<>(Collections.nCopies(CONTAINERS, 0.0));
    List<Job> unfinished = new ArrayList<>(jobs);
    while (!unfinished.isEmpty()) {
      double now = freeAt.remove();
      List<Job> ready =
          unfinished.stream()
              .filter(job -> job.submittedAt <= now && (job.maps > 0 || job.mapsDoneAt <= now))
              .collect(toList());
      if (ready.isEmpty()) {
        freeAt.add(now + 20);
        continue;
      }
      Job job = ready.get(random.nextInt(ready.size()));
      double end = job.maps > 0 ? map(job, now) : reduce(job, now);
      job.endsAt = Math.max(job.endsAt, end);
      freeAt.add(end);
      if (job.reduces == 0) {
        unfinished.remove(job);
        job.outputs.forEach(output -> output.deletedAt = job.endsAt);
      }
    }
  }

  private double map(Job job, double start) {
    job.maps--;
    long bytes = (long) logNormal((double) job.taskBytes, 0.2);
    double seconds = bytes / job.bytesPerSecond;
    double end = start + seconds;
    TracedFile output = null;
    for (int spill = 0; spill < job.spillsPerMap; spill++) {
      double at = start + seconds * 0.7 * (spill + 0.5) / job.spillsPerMap;
      output = file(job, Kind.SPILL, bytes / job.spillsPerMap, at, at + seconds * 0.1, end);
    }
    if (job.spillsPerMap == 1) {
      output.promoted = true;
    } else {
      output = file(job, Kind.OUTPUT, bytes, start + seconds * 0.75, end, end);
    }
    output.segments = job.partitions;
    job.outputs.add(output);
    job.outputs.add(file(job, Kind.INDEX, job.partitions * (job.spark ? 8 : 24), end, end, end));
    job.mapsDoneAt = Math.max(job.mapsDoneAt, end);
    return end;
  }

  private double reduce(Job job, double start) {
    job.reduces--;
    long bytes = (long) logNormal((double) job.taskBytes, 0.8);
    double seconds = bytes / job.bytesPerSecond;
    file(
        job,
        job.spark ? Kind.SPILL : Kind.FETCH,
        bytes,
        start + seconds * 0.1,
        start + seconds * 0.4,
        start + seconds);
    return start + seconds;
  }

  private TracedFile file(
      Job job, Kind kind, long bytes, double created, double finished, double deleted) {
    TracedFile file = new TracedFile(job.name, kind, job.spark ? 0 : bytes * 98 / 100, created);
    file.bytes = bytes;
    file.finishedAt = finished;
    file.deletedAt = deleted;
    files.add(file);
    return file;
  }

  private double logNormal(double median, double sigma) {
    return median * Math.exp(sigma * random.nextGaussian());
  }
}
