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
 * Thins a node's files to a trace of 120 to 1,000 pieces an hour that carries all their bytes. A
 * piece takes the place of the file that completed it, and lives as long.
 */
public final class Sampler implements Journal {
  private static final double PIECES_PER_HOUR = 120;
  private static final double MOST_PIECES_PER_HOUR = 1000;

  /** Pieces that are large beside the drive would make peaks that the files did not. */
  private static final double LARGE_PIECE_BYTES = 2e9;

  private static final double HOUR_MILLIS = 3.6e6;
  private static final double SMALLEST_PIECE_BYTES = 1e6;

  /** With pieces of at least this part of all that is live, the live ones stay few. */
  private static final double SMALLEST_SHARE_OF_LIVE = 1.0 / 8000;

  /** What is kept while the history cannot be written, and the most that a record holds. */
  static final int MAX_EVENTS = 50_000;

  private final LongSupplier clockMillis;
  private final Map<Integer, Map<Kind, Queue>> queues = new HashMap<>();
  private final Map<Kind, Double> unsampledBytes = new EnumMap<>(Kind.class);
  private List<FileEvent> events = new ArrayList<>();
  private double lastHourBytes;
  private double liveBytes;
  private double writtenBytes;
  private double writtenOnHddBytes;
  private long decayedAt;
  private int lastId;

  /** One application's files of one kind. A delete names no file, so they go oldest first. */
  private static final class Queue {
    final Deque<Piece> pieces = new ArrayDeque<>();
    double inBytes;
    double outBytes;
  }

  private static final class Piece {
    final FileEvent birth;

    /** It goes when this many bytes have left its queue. */
    double position;

    Piece(FileEvent birth) {
      this.birth = birth;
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
    lastHourBytes =
        lastHourBytes * Math.exp(-Math.max(0, now - decayedAt) / HOUR_MILLIS) + (double) bytes;
    decayedAt = now;
    if (kind == Kind.INDEX) {
      return;
    }
    double gathered = unsampledBytes.merge(kind, (double) bytes, Double::sum);
    List<Piece> pieces = ImmutableList.of();
    if (gathered >= pieceBytes()) {
      unsampledBytes.remove(kind);
      FileEvent birth =
          new FileEvent(FileEvent.Type.WRITTEN, now, ++lastId)
              .of(application, kind, gathered, segments);
      liveBytes += birth.bytes;
      add(birth);
      pieces = ImmutableList.of(new Piece(birth));
    }
    enter(queue(application, kind), bytes, pieces);
  }

  @Override
  public synchronized void deleted(int application, Kind kind, long bytes) {
    for (Piece piece : leave(queue(application, kind), bytes)) {
      liveBytes -= piece.birth.bytes;
      add(new FileEvent(FileEvent.Type.DELETED, clockMillis.getAsLong(), piece.birth.id));
    }
  }

  @Override
  public synchronized void promoted(int application, long bytes) {
    List<Piece> pieces = leave(queue(application, Kind.SPILL), bytes);
    pieces.forEach(
        piece ->
            add(new FileEvent(FileEvent.Type.PROMOTED, clockMillis.getAsLong(), piece.birth.id)));
    enter(queue(application, Kind.OUTPUT), bytes, pieces);
  }

  @Override
  public synchronized void ended(int application) {
    Map<Kind, Queue> ended = queues.remove(application);
    if (ended != null) {
      double bytes =
          ended.values().stream()
              .flatMap(queue -> queue.pieces.stream())
              .mapToDouble(piece -> piece.birth.bytes)
              .sum();
      liveBytes -= bytes;
      if (bytes > 0) {
        add(new FileEvent(FileEvent.Type.ENDED, clockMillis.getAsLong(), application));
      }
    }
  }

  /**
   * Enters what was written since the last call in the minute, and returns the events since then.
   * Those after the minute, if it is the last of its file, are what the next file begins with.
   */
  synchronized List<FileEvent> drainInto(Minute minute, boolean lastOfFile) {
    minute.add(Figure.WRITTEN_BYTES, writtenBytes);
    minute.add(Figure.WRITTEN_ON_HDD_BYTES, writtenOnHddBytes);
    writtenBytes = 0;
    writtenOnHddBytes = 0;
    List<FileEvent> drained = events;
    events = new ArrayList<>();
    if (lastOfFile) {
      queues.forEach(
          (application, byKind) ->
              byKind.forEach(
                  (kind, queue) -> {
                    for (Piece piece : queue.pieces) {
                      FileEvent birth = piece.birth;
                      add(
                          new FileEvent(FileEvent.Type.HELD, minute.endMillis, birth.id)
                              .of(application, kind, birth.bytes, birth.segments));
                    }
                  }));
    }
    return drained;
  }

  private double pieceBytes() {
    double least =
        Math.max(lastHourBytes / MOST_PIECES_PER_HOUR, liveBytes * SMALLEST_SHARE_OF_LIVE);
    double usual = Math.min(lastHourBytes / PIECES_PER_HOUR, LARGE_PIECE_BYTES);
    return Math.max(SMALLEST_PIECE_BYTES, Math.max(least, usual));
  }

  private Queue queue(int application, Kind kind) {
    return queues
        .computeIfAbsent(application, unused -> new EnumMap<>(Kind.class))
        .computeIfAbsent(kind, unused -> new Queue());
  }

  private static void enter(Queue queue, long bytes, List<Piece> pieces) {
    for (Piece piece : pieces) {
      piece.position = queue.inBytes + bytes / 2.0;
      queue.pieces.add(piece);
    }
    queue.inBytes += (double) bytes;
  }

  private static List<Piece> leave(Queue queue, long bytes) {
    queue.outBytes = Math.min(queue.inBytes, queue.outBytes + (double) bytes);
    List<Piece> gone = new ArrayList<>();
    while (!queue.pieces.isEmpty() && queue.pieces.getFirst().position <= queue.outBytes) {
      gone.add(queue.pieces.remove());
    }
    return gone;
  }

  private void add(FileEvent event) {
    if (events.size() < MAX_EVENTS) {
      events.add(event);
    }
  }
}
