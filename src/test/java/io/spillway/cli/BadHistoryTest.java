package io.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the report on histories whose checksums are right and whose content is not. */
final class BadHistoryTest {
  private static final long START_MILLIS = 1_800_000_000_000L;
  private static final long END_MILLIS = START_MILLIS + 60_000;
  private static final int MINUTE_BYTES = 64;

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  @TempDir Path histories;
  @TempDir Path home;

  @BeforeEach
  void writeAGoodHistory() throws IOException {
    write("good.history", 'a', minute(END_MILLIS, 1e9f));
  }

  @ParameterizedTest
  @CsvSource({
    "70 0000 00000001, unknown type 7",
    "F0 0000 00000001, unknown type 15",
    "0F 0000 00000001 00000001 3F800000 00000000, unknown kind of file 15",
    "01 0000 00000001 00000001 7FC00000 00000000, impossible size NaN",
    "01 0000 00000001 00000001 BF800000 00000000, impossible size -1",
    "01 0000 00000001 00000001 3F800000 7F800000, impossible size Infinity",
    "01 0000 00000001 0000, ends in the middle of an event"
  })
  void aFileWithABadEventIsNamedAndAllOfItIsLeftOut(String event, String problem)
      throws IOException {
    byte[] bytes = BaseEncoding.base16().decode(event.replace(" ", ""));
    Path bad =
        write(
            "bad.history",
            'b',
            minute(END_MILLIS, 4e9f),
            Bytes.concat(minute(END_MILLIS, 4e9f), bytes));

    assertOnlyTheGoodOneCounts(bad, problem);
  }

  @Test
  void aFileWithAnImpossibleTimeIsLeftOut() throws IOException {
    assertOnlyTheGoodOneCounts(
        write("bad.history", 'b', minute(Long.MAX_VALUE, 4e9f)), "impossible time");
  }

  @Test
  void aBadCopyDoesNotHideAGoodOne() throws IOException {
    byte[] record = Bytes.concat(minute(END_MILLIS, 4e9f), new byte[1]);

    assertOnlyTheGoodOneCounts(write("copy.history", 'a', record), "is damaged");
  }

  @Test
  void aDanglingLinkIsLeftOutAndALoopOfLinksIsHarmless() throws IOException {
    Files.createSymbolicLink(histories.resolve("loop"), histories);
    Path link = Files.createSymbolicLink(histories.resolve("gone.history"), home.resolve("gone"));

    assertOnlyTheGoodOneCounts(link, "does not exist");
  }

  @Test
  void validEventsInAnyOrderAndOfAnySizeGiveAShare() throws IOException {
    Random random = new Random(1);
    for (char node = 'b'; node <= 'k'; node++) {
      ByteBuffer record = ByteBuffer.allocate(1 << 16).put(minute(END_MILLIS, 0x1p43f));
      for (int event = 0; event < 2000; event++) {
        int type = random.nextInt(5);
        record
            .put((byte) (type << 4 | random.nextInt(8)))
            .putChar((char) random.nextInt())
            .putInt(random.nextInt(9));
        if (type < 2) {
          record.putInt(random.nextInt(9)).putFloat(anySize(random)).putFloat(anySize(random));
        }
      }
      write(node + ".history", node, Arrays.copyOf(record.array(), record.position()));
    }

    assertThat(report()).as(err.toString()).isZero();
    assertThat(new ObjectMapper().readTree(out.toString()).get("drives"))
        .isNotEmpty()
        .allSatisfy(drive -> assertThat(drive.get("flashShare").asDouble()).isBetween(0.0, 1.0));
  }

  private static float anySize(Random random) {
    return (float) ((1L << random.nextInt(59)) - 1);
  }

  private void assertOnlyTheGoodOneCounts(Path bad, String problem) throws IOException {
    assertThat(report()).isOne();

    JsonNode sizing = new ObjectMapper().readTree(out.toString());
    assertThat(sizing.get("nodes").asInt()).isOne();
    assertThat(sizing.at("/temporaryBytes/max").asDouble()).isEqualTo(1e9);
    assertThat(sizing.get("leftOut")).hasSize(1);
    assertThat(sizing.at("/leftOut/0/file").asText()).isEqualTo(bad.toString());
    assertThat(sizing.at("/leftOut/0/problem").asText()).contains(problem);
    assertThat(err.toString()).contains(bad.toString(), problem);
    assertThat(home.resolve("page.html")).content(UTF_8).contains("Left out: " + bad, problem);
  }

  private int report() {
    return Main.commandLine()
        .setOut(new PrintWriter(out, true))
        .setErr(new PrintWriter(err, true))
        .execute(
            "report", histories.toString(), "--json", "-o", home.resolve("page.html").toString());
  }

  /** Encodes a minute in which this many bytes were written, and held. */
  private static byte[] minute(long endMillis, float bytes) {
    return ByteBuffer.allocate(MINUTE_BYTES)
        .putLong(endMillis)
        .putFloat(60)
        .putFloat(bytes)
        .putFloat(bytes)
        .array();
  }

  private Path write(String name, char node, byte[]... records) throws IOException {
    byte[] file =
        Bytes.concat(
            "SPWH\1".getBytes(UTF_8),
            Longs.toByteArray(START_MILLIS),
            new byte[] {0, 1, (byte) node});
    for (byte[] record : records) {
      int checksum = Hashing.crc32().hashBytes(record).asInt();
      file =
          Bytes.concat(file, Ints.toByteArray(record.length), record, Ints.toByteArray(checksum));
    }
    return Files.write(histories.resolve(name), file);
  }
}
