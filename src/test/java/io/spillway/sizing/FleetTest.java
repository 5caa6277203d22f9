package io.spillway.sizing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.spillway.history.Figure;
import io.spillway.history.HistoryWriter;
import io.spillway.history.Minute;
import io.spillway.history.Sampler;
import io.spillway.protocol.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class FleetTest {
  private final AtomicLong now = new AtomicLong(ModelledHistory.START_MILLIS);
  private final Sampler sampler = new Sampler(now::get);
  @TempDir Path home;

  @Test
  void aFileTornAtAnyByteKeepsItsWholeRecords() throws IOException {
    HistoryWriter writer = new HistoryWriter(home, () -> "node");
    List<Long> ends = new ArrayList<>();
    for (int minute = 0; minute < 3; minute++) {
      sampler.finished(1, Kind.OUTPUT, 1 << 30, 10, false);
      append(writer, 1);
      ends.add(Files.size(onlyFile()));
    }
    byte[] whole = Files.readAllBytes(onlyFile());

    for (int length = 0; length <= whole.length; length++) {
      int cut = length;
      byte[] torn = Arrays.copyOf(whole, length);
      Files.write(onlyFile(), torn);
      assertThat(read().total(Figure.SECONDS))
          .isEqualTo(60.0 * ends.stream().filter(end -> end <= cut).count());
    }
    Files.write(onlyFile(), Arrays.copyOf(whole, whole.length + 100));
    assertThat(read().tornFiles).as("zeros after a crash").isOne();
    assertThat(read().total(Figure.SECONDS)).isEqualTo(180);
  }

  @Test
  void aRestartKeepsWhatCameBeforeAndACopyCountsOnce() throws IOException {
    append(new HistoryWriter(home, () -> "node"), 1);
    Files.copy(onlyFile(), home.resolve("copy.history"));
    append(new HistoryWriter(home, () -> "node"), 1);

    assertThat(read().total(Figure.SECONDS)).isEqualTo(120);
  }

  @Test
  void eachDayBeginsWithWhatIsStillOnDisk() throws IOException {
    HistoryWriter writer = new HistoryWriter(home, () -> "node");
    sampler.finished(1, Kind.OUTPUT, 800_000_000, 0, false);
    append(writer, 1440);
    sampler.finished(2, Kind.SPILL, 500_000_000, 0, false);
    append(writer, 1);
    Path second = Collections.max(Fleet.filesIn(Arrays.asList(home)));

    assertThat(DayReplay.overflow(second, 1_000_000_000, 1).all).isOne();
    assertThat(DayReplay.overflow(second, 2_000_000_000, 1).all).isZero();
  }

  private void append(HistoryWriter writer, int minutes) throws IOException {
    Minute minute = new Minute(now.addAndGet(60_000L * minutes));
    minute.add(Figure.SECONDS, 60 * minutes);
    writer.append(minute, sampler);
  }

  private Path onlyFile() throws IOException {
    return Iterables.getOnlyElement(Fleet.filesIn(Arrays.asList(home)));
  }

  private Fleet read() throws IOException {
    Fleet fleet = new Fleet();
    for (Path file : Fleet.filesIn(Arrays.asList(home))) {
      fleet.add(file);
    }
    return fleet;
  }
}
