package io.spillway.simulator;

import com.google.common.base.Splitter;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** Reads the files of a trace back from a NodeManager's log. */
final class RecordedTrace {
  private final List<TracedFile> files = new ArrayList<>();
  private final Map<String, TracedFile> open = new HashMap<>();

  /** Deletes name no file, so each container's files of one kind are taken to go oldest first. */
  private final Map<String, Deque<TracedFile>> live = new HashMap<>();

  private final Map<String, Long> goneBytes = new HashMap<>();
  private final Map<String, Double> endedAt = new HashMap<>();
  private final Map<String, Long> segments = new HashMap<>();
  private final Map<String, TracedApp> apps = new HashMap<>();
  private double last;

  static List<TracedFile> read(Stream<String> log) {
    RecordedTrace trace = new RecordedTrace();
    log.filter(line -> line.contains("trace-v1 "))
        .map(line -> Splitter.on(' ').splitToList(line.substring(line.indexOf("trace-v1 ")).trim()))
        .forEach(trace::enter);
    trace.files.removeIf(file -> file.bytes == 0);
    for (TracedFile file : trace.files) {
      if (file.deletedAt == 0) {
        file.deletedAt =
            Math.max(file.finishedAt, trace.endedAt.getOrDefault(file.app.name, trace.last));
      }
      // Reads are not in the log.
      file.deletedAt = Math.max(file.deletedAt, file.finishedAt);
      file.taskEndsAt = file.finishedAt;
      file.wantedAt = file.deletedAt;
      file.readAt = file.deletedAt;
      if (file.isOutput()) {
        file.segments = trace.segments.getOrDefault(file.app.name, 1L);
      }
    }
    return trace.files;
  }

  private void enter(List<String> fields) {
    last = Long.parseLong(fields.get(1)) / 1000.0;
    String who = fields.get(2);
    if (fields.get(3).equals("END")) {
      endedAt.put(who, last);
      return;
    }
    Message.Verb verb = Message.Verb.valueOf(fields.get(3));
    Kind kind = Kind.valueOf(fields.get(4));
    String lease = who + " " + fields.get(5);
    long amount = Long.parseLong(fields.get(7));
    switch (verb) {
      case PLACE:
      case PLACE_AGAIN:
        open.put(lease, create(who, kind, verb == Message.Verb.PLACE ? amount : 0));
        break;
      case EXTEND:
      case WROTE:
      case RELEASE:
        TracedFile file = open.computeIfAbsent(lease, unused -> create(who, kind, 0));
        file.bytes += Long.parseLong(fields.get(6));
        file.finishedAt = last;
        if (kind == Kind.INDEX) {
          // Only Hadoop's indexes, of 24 bytes a partition, have a size that is 8 over a multiple.
          segments.put(
              file.app.name,
              Math.max(1, file.bytes / (file.hintBytes > 0 || file.bytes % 24 == 8 ? 24 : 8)));
        }
        break;
      case FREED:
      case RESCUED:
      case PROMOTED:
        retire(who + " " + kind, amount, verb == Message.Verb.PROMOTED);
        break;
      default:
    }
  }

  private TracedFile create(String container, Kind kind, long hint) {
    String app =
        ContainerId.fromString(container).getApplicationAttemptId().getApplicationId().toString();
    TracedFile file =
        new TracedFile(
            apps.computeIfAbsent(app, name -> new TracedApp(name, name)), kind, hint, last);
    files.add(file);
    live.computeIfAbsent(container + " " + kind, unused -> new ArrayDeque<>()).add(file);
    return file;
  }

  private void retire(String key, long bytes, boolean promoted) {
    Deque<TracedFile> oldestFirst = live.getOrDefault(key, new ArrayDeque<>());
    long gone = goneBytes.getOrDefault(key, 0L) + bytes;
    while (!oldestFirst.isEmpty() && gone >= oldestFirst.peek().bytes * 0.9) {
      TracedFile file = oldestFirst.remove();
      gone = Math.max(0, gone - file.bytes);
      file.promoted = promoted;
      file.deletedAt = promoted ? 0 : last;
    }
    goneBytes.put(key, gone);
  }
}
