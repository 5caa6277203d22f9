package io.spillway.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.base.Strings;
import io.spillway.protocol.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Instant;
import java.util.Arrays;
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
  private static final long MIDNIGHT = Instant.parse("2026-11-23T00:00:00Z").toEpochMilli();

  private final AtomicLong now = new AtomicLong(MIDNIGHT);
  private final Sampler sampler = new Sampler(now::get);
  @TempDir Path home;

  @Test
  void oldFilesGo() throws IOException {
    HistoryWriter writer = new HistoryWriter(home, () -> "node");
    for (int halfDay = 0; halfDay < 300; halfDay++) {
      append(writer, 720);
    }

    assertThat(HistorySearch.under(home)).hasSizeBetween(90, 93);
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
  void theFormatOfVersion2IsFixed() {
    Minute minute = new Minute(2);
    minute.add(Figure.SECONDS, 1);
    minute.add(Figure.CPU_SHARE, 0.5);
    minute.add(Figure.UNPLACED_BYTES, 2);
    FileEvent event = new FileEvent(FileEvent.Type.HELD, 1, 3).of(4, Kind.OUTPUT, 1, 2);

    assertThat(HistoryFile.header("n", 1))
        .asHexString()
        .isEqualTo("53505748" + "02" + "0000000000000001" + "00016E");
    assertThat(HistoryFile.record(minute, Arrays.asList(event)))
        .asHexString()
        .startsWith(
            "00000057"
                + "0000000000000002"
                + "3F800000"
                + Strings.repeat("0", 96)
                + "3F000000"
                + "40000000"
                + "12000100000003000000043F80000040000000");
  }

  @Test
  void readsTheMinutesThatVersion020Wrote() throws IOException {
    HistoryFile file = writtenByVersion020("20261123T000000.000");

    assertThat(file.node).isEqualTo("node17");
    assertThat(file.startMillis).isEqualTo(MIDNIGHT);
    assertThat(file.torn).isFalse();
    assertThat(file.minutes)
        .extracting(minute -> minute.endMillis - MIDNIGHT)
        .containsExactly(60_000L, 90_000L);
    assertThat(
            Arrays.stream(Figure.values())
                .map(figure -> figure + " " + file.minutes.get(0).get(figure)))
        .containsExactly(
            "SECONDS 60.0",
            "TEMPORARY_BYTES 101.0",
            "WRITTEN_BYTES 3.0E9",
            "WRITTEN_ON_HDD_BYTES 2.0E9",
            "HDDS 104.0",
            "HDD_BYTES 105.0",
            "HDD_OPERATIONS 106.0",
            "HDD_BUSY_SECONDS 107.0",
            "FLASH_DRIVES 108.0",
            "FLASH_BYTES 109.0",
            "FLASH_OPERATIONS 110.0",
            "FLASH_BUSY_SECONDS 111.0",
            "FLASH_CAPACITY_BYTES 112.0",
            "CPU_SHARE 0.25",
            "UNPLACED_BYTES 0.0");
  }

  @Test
  void readsEveryTypeOfEventThatVersion020Wrote() throws IOException {
    assertThat(writtenByVersion020("20261123T000000.000").events)
        .extracting(
            event -> event.millis - MIDNIGHT,
            event -> event.type,
            event -> event.id,
            event -> event.application,
            event -> event.kind,
            event -> event.bytes,
            event -> event.segments)
        .containsExactly(
            tuple(0L, FileEvent.Type.HELD, 1, 7, Kind.CACHE, 3e9f, 0f),
            tuple(10_000L, FileEvent.Type.WRITTEN, 2, 8, Kind.SPILL, 1e9f, 0f),
            tuple(20_000L, FileEvent.Type.PROMOTED, 2, 0, Kind.OTHER, 0f, 0f),
            tuple(30_000L, FileEvent.Type.WRITTEN, 3, 8, Kind.OUTPUT, 2e9f, 500f),
            tuple(70_000L, FileEvent.Type.DELETED, 1, 0, Kind.OTHER, 0f, 0f),
            tuple(80_000L, FileEvent.Type.ENDED, 8, 0, Kind.OTHER, 0f, 0f));
  }

  @ParameterizedTest
  @CsvSource({
    "'time,bytes and more text', not a Spillway history",
    "'SPWH\u0003 and then more', version 3. Use the newer jar"
  })
  void anotherKindOfFileIsNamed(String content, String message) throws IOException {
    Files.write(home.resolve("a.history"), content.getBytes(UTF_8));

    assertThatThrownBy(() -> new HistoryFile(home.resolve("a.history")))
        .hasMessageContainingAll("a.history", message);
  }

  private void append(HistoryWriter writer, int minutes) throws IOException {
    Minute minute = new Minute(now.addAndGet(60_000L * minutes));
    minute.add(Figure.SECONDS, 60 * minutes);
    writer.append(minute, sampler);
  }

  private static HistoryFile writtenByVersion020(String start) throws IOException {
    return new HistoryFile(
        Paths.get("src/test/resources/io/spillway/history/format-1", start + "-node17.history"));
  }
}
