package io.spillway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Multimap;
import com.google.common.collect.MultimapBuilder;
import com.google.gson.Gson;
import com.google.gson.JsonObject;
import io.spillway.history.Figure;
import io.spillway.history.HistoryWriter;
import io.spillway.history.Minute;
import io.spillway.history.Sampler;
import io.spillway.protocol.Kind;
import io.spillway.sizing.Fleet;
import io.spillway.sizing.Plan;
import io.spillway.sizing.Sizing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares what the report predicts from a thinned trace with a replay of every file. */
final class SampledTraceTest {
  @ParameterizedTest
  @ValueSource(longs = {301, 302})
  void aHistoryPredictsTheShareOnFlashWithinTenPoints(long seed, @TempDir Path home)
      throws IOException {
    List<TracedFile> trace = ModelledNode.trace(seed);
    Fleet fleet = record(trace, home);
    Plan plan = new Plan();
    plan.driveBytes = Arrays.asList(100_000_000_000L, 800_000_000_000L, ModelledNode.FLASH_BYTES);

    JsonObject sizing =
        new Gson().toJsonTree(new Sizing(fleet, plan, share -> {})).getAsJsonObject();

    for (int size = 0; size < plan.driveBytes.size(); size++) {
      double real = Replay.of(trace, plan.driveBytes.get(size)).flashShare();
      double predicted =
          sizing
              .getAsJsonArray("drives")
              .get(size)
              .getAsJsonObject()
              .get("flashShare")
              .getAsDouble();
      System.out.printf("Share on flash: predicted %.3f, replayed %.3f%n", predicted, real);
      assertThat(predicted).isBetween(real - 0.1, real + 0.1);
    }
  }

  private static Fleet record(List<TracedFile> trace, Path dir) throws IOException {
    AtomicLong millis = new AtomicLong();
    AtomicLong held = new AtomicLong();
    Sampler sampler = new Sampler(millis::get);
    Multimap<Long, Runnable> events = MultimapBuilder.treeKeys().arrayListValues().build();
    for (TracedFile file : trace) {
      int app = file.app.name.hashCode();
      events.put(
          (long) (1000 * file.finishedAt),
          () -> {
            held.addAndGet(file.bytes);
            sampler.finished(
                app, file.kind, file.bytes, file.segments > 1 ? (double) file.segments : 0, false);
            if (file.promoted) {
              sampler.promoted(app, file.bytes);
            }
          });
      events.put(
          (long) (1000 * file.deletedAt),
          () -> {
            held.addAndGet(-file.bytes);
            sampler.deleted(app, file.promoted ? Kind.OUTPUT : file.kind, file.bytes);
          });
    }
    HistoryWriter writer = new HistoryWriter(dir, () -> "node");
    long minuteEnd = 60_000;
    for (Map.Entry<Long, Runnable> event : events.entries()) {
      for (; minuteEnd < event.getKey(); minuteEnd += 60_000) {
        Minute minute = new Minute(minuteEnd);
        minute.add(Figure.SECONDS, 60);
        minute.add(Figure.TEMPORARY_BYTES, held.doubleValue());
        writer.append(minute, sampler);
      }
      millis.set(event.getKey());
      event.getValue().run();
    }
    Fleet fleet = new Fleet();
    for (Path file : Fleet.filesIn(Arrays.asList(dir))) {
      fleet.add(file);
    }
    return fleet;
  }
}
