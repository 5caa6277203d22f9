package io.spillway.simulator;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toList;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.spillway.protocol.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;

/** Runs jobs on a modelled node of 48 containers, and gives the trace of their files. */
final class ModelledNode {
  static final long FLASH_BYTES = 6_400_000_000_000L;

  private static final int CONTAINERS = 48;
  private static final int USERS = 8;
  private static final double SECONDS_MODELLED = 12 * 3600;
  private static final double HUGE_BYTES = 10e12;
  private static final double SMALL_BYTES = 20e9;

  private final Random random;
  private final List<TracedFile> files = new ArrayList<>();
  private final List<ModelledJob> jobs = new ArrayList<>();

  private ModelledNode(long seed) {
    random = new Random(seed);
  }

  /**
   * Makes up half a day: a stream of small jobs with a long tail, a few huge ones that together
   * hold 10 TB, a session whose queries leave their output behind, and a streaming job.
   */
  static List<TracedFile> trace(long seed) {
    ModelledNode node = new ModelledNode(seed);
    node.submitBatchJobs();
    node.submitSession();
    node.submitStream();
    return node.schedule();
  }

  /**
   * Takes one node's part of each shuffle of a workload in the format of SWIM, whose columns are a
   * job's name, its second, the gap before it, and the bytes of its input, shuffle and output.
   */
  static List<TracedFile> swim(List<String> lines, double nodes) {
    ModelledNode node = new ModelledNode(0);
    for (String line : lines) {
      List<String> columns = Splitter.on('\t').trimResults().splitToList(line);
      checkArgument(
          line.trim().isEmpty() || columns.size() >= 6, "This is not a job of SWIM's: %s", line);
      double bytes = columns.size() < 6 ? 0 : Double.parseDouble(columns.get(4)) / nodes;
      if (bytes >= 1) {
        node.submitAlone(Double.parseDouble(columns.get(1)), bytes);
      }
    }
    return node.schedule();
  }

  /** The same files at the same times, with fewer bytes in segments of the same size. */
  static List<TracedFile> shrink(List<TracedFile> trace, long times) {
    for (TracedFile file : trace) {
      file.bytes = Math.max(1, file.bytes / times);
      file.hintBytes /= times;
      file.segments = Math.max(1, file.segments / times);
    }
    return trace;
  }

  /** The same files, each read in one piece, so that none needs a window. */
  static List<TracedFile> inOneSegment(List<TracedFile> trace) {
    for (TracedFile file : trace) {
      file.segments = 1;
      file.bytes = file.kind == Kind.INDEX ? 1 : file.bytes;
    }
    return trace;
  }

  private void submitBatchJobs() {
    for (double at = 0; at < SECONDS_MODELLED; at += gap(120)) {
      submitAlone(at, Math.min(5e11, ModelledJob.logNormal(random, 5e9, 1.6)));
    }
    int huge = 1 + random.nextInt(3);
    for (int job = 0; job < huge; job++) {
      submitAlone(random.nextDouble() * SECONDS_MODELLED / 6, HUGE_BYTES / huge);
    }
  }

  /** Spark deletes a query's output at the driver's next collection, every half hour. */
  private void submitSession() {
    TracedApp session = newApp(4);
    for (double at = 0; at < SECONDS_MODELLED; at += gap(900)) {
      submit(session, at, Math.min(5e11, ModelledJob.logNormal(random, 2e10, 1.2))).lingerSeconds =
          1800 * random.nextDouble();
    }
  }

  private void submitStream() {
    TracedApp stream = newApp(1);
    stream.small = true;
    for (double at = 0; at < SECONDS_MODELLED; at += 30) {
      submit(stream, at, ModelledJob.logNormal(random, 2e8, 0.3)).lingerSeconds = 300;
    }
  }

  private void submitAlone(double at, double outputBytes) {
    TracedApp app = newApp(random.nextInt(3) == 0 ? 4 : 0);
    app.small = outputBytes < SMALL_BYTES;
    submit(app, at, outputBytes);
  }

  private TracedApp newApp(int executors) {
    TracedApp app = new TracedApp("job" + jobs.size(), "user" + random.nextInt(USERS));
    app.executors = executors;
    return app;
  }

  private ModelledJob submit(TracedApp app, double at, double outputBytes) {
    jobs.add(new ModelledJob(app, at, outputBytes, random, files));
    return Iterables.getLast(jobs);
  }

  private double gap(double meanSeconds) {
    return -meanSeconds * Math.log(random.nextDouble());
  }

  /** Each container that falls free takes a task of any job that has one ready. */
  private List<TracedFile> schedule() {
    PriorityQueue<Double> freeAt = new PriorityQueue<>(Collections.nCopies(CONTAINERS, 0.0));
    jobs.sort(Comparator.comparingDouble(job -> job.submittedAt));
    Deque<ModelledJob> future = new ArrayDeque<>(jobs);
    List<ModelledJob> running = new ArrayList<>();
    while (!future.isEmpty() || !running.isEmpty()) {
      double now = freeAt.remove();
      while (!future.isEmpty() && future.peek().submittedAt <= now) {
        running.add(future.remove());
      }
      List<ModelledJob> ready =
          running.stream().filter(job -> job.hasTaskReady(now)).collect(toList());
      freeAt.add(
          ready.isEmpty() ? now + 20 : ready.get(random.nextInt(ready.size())).startTask(now));
      running.removeIf(ModelledJob::hasStartedEveryTask);
    }
    return files;
  }
}
