package io.spillway.sizing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import io.spillway.protocol.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class HistoryTest {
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
  void oldFilesGo() throws IOException {
    HistoryWriter writer = new HistoryWriter(home, () -> "node");
    for (int halfDay = 0; halfDay < 300; halfDay++) {
      append(writer, 720);
    }

    assertThat(Fleet.filesIn(Arrays.asList(home))).hasSizeBetween(90, 93);
  }

  @Test
  void eachDayBeginsWithWhatIsStillOnDisk() throws IOException {
    HistoryWriter writer = new HistoryWriter(home, () -> "node");
    sampler.finished(1, Kind.OUTPUT, 800_000_000, 0, false);
    append(writer, 1440);
    sampler.finished(2, Kind.SPILL, 500_000_000, 0, false);
    append(writer, 1);
    Path second = Collections.max(Fleet.filesIn(Arrays.asList(home)));

    assertThat(DayReplay.flashShare(second, 1_000_000_000, 1)).isZero();
    assertThat(DayReplay.flashShare(second, 2_000_000_000, 1)).isOne();
  }

  @Property(seed = "9", tries = 30)
  void theTraceStaysSmallAndCarriesNearlyEveryByte(@ForAll long seed) {
    Random random = new Random(seed);
    long written = 0;
    for (int file = 0; file < 20_000; file++) {
      now.addAndGet(180);
      long bytes = 1L << random.nextInt(28);
      written += bytes;
      sampler.finished(random.nextInt(50), Kind.SPILL, bytes, 0, false);
    }

    List<FileEvent> events = sampler.drainInto(new Minute(now.get()), false);

    assertThat(events).hasSizeLessThan(1000);
    assertThat(events.stream().mapToDouble(event -> event.bytes).sum())
        .isBetween(0.97 * written, 1.03 * written);
    IntStream.range(0, 50).forEach(sampler::ended);
    sampler.drainInto(new Minute(now.get()), true);
    assertThat(sampler.drainInto(new Minute(now.get()), false)).as("nothing is held").isEmpty();
  }

  @Test
  void theFormatOfVersion1IsFixed() {
    Minute minute = new Minute(2);
    minute.add(Figure.SECONDS, 1);
    minute.add(Figure.CPU_SHARE, 0.5);
    FileEvent event = new FileEvent(FileEvent.Type.HELD, 1, 3).of(4, Kind.OUTPUT, 1, 2);

    assertThat(HistoryFile.header("n", 1))
        .asHexString()
        .isEqualTo("53505748" + "01" + "0000000000000001" + "00016E");
    assertThat(HistoryFile.record(minute, Arrays.asList(event)))
        .asHexString()
        .startsWith(
            "00000053"
                + "0000000000000002"
                + "3F800000"
                + Strings.repeat("0", 96)
                + "3F000000"
                + "12000100000003000000043F80000040000000");
  }

  @ParameterizedTest
  @CsvSource({
    "'time,bytes and more text', not a Spillway history",
    "'SPWH\u0002 and then more', version 2. Use the newer jar"
  })
  void anotherKindOfFileIsNamed(String content, String message) throws IOException {
    Files.write(home.resolve("a.history"), content.getBytes(UTF_8));

    assertThatThrownBy(this::read).hasMessageContainingAll("a.history", message);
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
