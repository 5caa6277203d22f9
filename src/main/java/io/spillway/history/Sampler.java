package io.spillway.history;

import com.google.common.collect.ImmutableList;
import io.spillway.placement.Journal;
import io.spillway.protocol.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Reduces a node's temporary files to a trace of 120 to 1,000 samples an hour, which is small
 * enough to keep for months.
 *
 * <p>The bytes of finished files are added up until they are enough for a sample. The file that
 * reaches that size is recorded with all of those bytes, and the sample lives as long as that file
 * does. A large file is thus a sample by itself, while many small files share one.
 */
public final class Sampler implements Journal {
  /** This is the usual rate, at which a month of history takes a few megabytes. */
  private static final double SAMPLES_PER_HOUR = 120;

  /** A busy node takes more samples to keep them small, up to this rate. */
  private static final double MOST_SAMPLES_PER_HOUR = 1000;

  /** Samples that are large beside the drive would make peaks that the real files never made. */
  private static final double LARGE_SAMPLE_BYTES = 2e9;

  private static final double HOUR_MILLIS = 3.6e6;

  /** Anything smaller is too small to matter to a drive, even on a nearly idle node. */
  private static final double SMALLEST_SAMPLE_BYTES = 1e6;

  /** A sample is at least this share of all live bytes, which bounds the number in memory. */
  private static final double SMALLEST_SHARE_OF_LIVE = 1.0 / 8000;

  /** This bounds both a record and the memory used while the history cannot be written. */
  static final int MAX_EVENTS = 50_000;

  private final LongSupplier clockMillis;
  private final Map<Integer, Map<Kind, Queue>> queues = new HashMap<>();
  private final Map<Kind, Double> unsampledBytes = new EnumMap<>(Kind.class);
  private List<FileEvent> events = new ArrayList<>();
  private double lastHourBytes;
  private double liveBytes;
  private double writtenBytes;
  private double writtenOnHddBytes;
  private double unplacedBytes;
  private long decayedAt;
  private int lastId;

  /**
   * One application's files of one kind. We are not told which file a delete removes, so we assume
   * that it is the oldest.
   */
  private static final class Queue {
    final Deque<Sample> samples = new ArrayDeque<>();
    double inBytes;
    double outBytes;
  }

  private static final class Sample {
    final FileEvent written;

    /** The sample counts as deleted once this many bytes have left its queue. */
    double position;

    Sample(FileEvent written) {
      this.written = written;
    }
  }

  public Sampler(LongSupplier clockMillis) {
    this.clockMillis = clockMillis;
  }

  @Override
  public synchronized void finished(
      int application, Kind kind, long bytes, double segments, boolean flash) {
    long now = clockMillis.getAsLong();
    writtenBytes += (double) bytes;
    writtenOnHddBytes += flash ? 0 : (double) bytes;
    if (kind == Kind.UNKNOWN) {
      unplacedBytes += (double) bytes;
      return;
    }
    lastHourBytes =
        lastHourBytes * Math.exp(-Math.max(0, now - decayedAt) / HOUR_MILLIS) + (double) bytes;
    decayedAt = now;
    if (kind == Kind.INDEX) {
      return;
    }
    double gathered = unsampledBytes.merge(kind, (double) bytes, Double::sum);
    List<Sample> samples = ImmutableList.of();
    if (gathered >= sampleBytes()) {
      unsampledBytes.remove(kind);
      FileEvent written =
          new FileEvent(FileEvent.Type.WRITTEN, now, ++lastId)
              .of(application, kind, gathered, segments);
      liveBytes += written.bytes;
      add(written);
      samples = ImmutableList.of(new Sample(written));
    }
    enqueue(queue(application, kind), bytes, samples);
  }

  @Override
  public synchronized void deleted(int application, Kind kind, long bytes) {
    for (Sample sample : dequeue(queue(application, kind), bytes)) {
      liveBytes -= sample.written.bytes;
      add(new FileEvent(FileEvent.Type.DELETED, clockMillis.getAsLong(), sample.written.id));
    }
  }

  @Override
  public synchronized void promoted(int application, long bytes) {
    List<Sample> samples = dequeue(queue(application, Kind.SPILL), bytes);
    samples.forEach(sample ->
        add(new FileEvent(FileEvent.Type.PROMOTED, clockMillis.getAsLong(), sample.written.id)));
    enqueue(queue(application, Kind.OUTPUT), bytes, samples);
  }

  @Override
  public synchronized void ended(int application) {
    Map<Kind, Queue> ended = queues.remove(application);
    if (ended != null) {
      double bytes =
          ended.values().stream()
              .flatMap(queue -> queue.samples.stream())
              .mapToDouble(sample -> sample.written.bytes)
              .sum();
      liveBytes -= bytes;
      if (bytes > 0) {
        add(new FileEvent(FileEvent.Type.ENDED, clockMillis.getAsLong(), application));
      }
    }
  }

  /**
   * Adds the bytes written since the last call to the minute, and returns the events since then. If
   * the minute is the last of its file, the samples that are still on disk are queued as HELD
   * events, so that the next file can be replayed by itself.
   */
  synchronized List<FileEvent> drainInto(Minute minute, boolean lastOfFile) {
    minute.add(Figure.WRITTEN_BYTES, writtenBytes);
    minute.add(Figure.WRITTEN_ON_HDD_BYTES, writtenOnHddBytes);
    minute.add(Figure.UNPLACED_BYTES, unplacedBytes);
    writtenBytes = 0;
    writtenOnHddBytes = 0;
    unplacedBytes = 0;
    List<FileEvent> drained = events;
    events = new ArrayList<>();
    if (lastOfFile) {
      queues.forEach((application, byKind) ->
          byKind.forEach((kind, queue) -> {
            for (Sample sample : queue.samples) {
              FileEvent written = sample.written;
              add(
                  new FileEvent(FileEvent.Type.HELD, minute.endMillis, written.id)
                      .of(application, kind, written.bytes, written.segments));
            }
          }));
    }
    return drained;
  }

  private double sampleBytes() {
    double least =
        Math.max(lastHourBytes / MOST_SAMPLES_PER_HOUR, liveBytes * SMALLEST_SHARE_OF_LIVE);
    double usual = Math.min(lastHourBytes / SAMPLES_PER_HOUR, LARGE_SAMPLE_BYTES);
    return Math.max(SMALLEST_SAMPLE_BYTES, Math.max(least, usual));
  }

  private Queue queue(int application, Kind kind) {
    return queues
        .computeIfAbsent(application, unused -> new EnumMap<>(Kind.class))
        .computeIfAbsent(kind, unused -> new Queue());
  }

  private static void enqueue(Queue queue, long bytes, List<Sample> samples) {
    for (Sample sample : samples) {
      // The sample goes when half of its file has gone, since sizes may not match exactly.
      sample.position = queue.inBytes + bytes / 2.0;
      queue.samples.add(sample);
    }
    queue.inBytes += (double) bytes;
  }

  private static List<Sample> dequeue(Queue queue, long bytes) {
    queue.outBytes = Math.min(queue.inBytes, queue.outBytes + (double) bytes);
    List<Sample> gone = new ArrayList<>();
    while (!queue.samples.isEmpty() && queue.samples.getFirst().position <= queue.outBytes) {
      gone.add(queue.samples.remove());
    }
    return gone;
  }

  private void add(FileEvent event) {
    if (events.size() < MAX_EVENTS) {
      events.add(event);
    }
  }
}
