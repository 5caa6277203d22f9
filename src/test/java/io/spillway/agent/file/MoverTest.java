package io.spillway.agent.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.agent.AgentParts;
import io.spillway.agent.engine.hadoop.TezHooks;
import io.spillway.agent.engine.spark.SparkHooks;
import io.spillway.placement.Ceiling;
import io.spillway.store.Store;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.tez.runtime.library.common.task.local.output.TezTaskOutputFiles;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Fills a small ceiling with output, leaves it idle, and lets the real policy order the move. */
@Timeout(60)
final class MoverTest {
  private static final int FILE_BYTES = 1 << 20;
  private static final int FILES = 15;

  @TempDir Path home;
  private LocalService service;
  private AgentParts parts;
  private Mover mover;

  @BeforeEach
  void start() throws IOException {
    service = new LocalService(home, home, 2, "16m");
    parts = new AgentParts(service);
    mover = parts.agent.moverFor(parts.engines);
  }

  @AfterEach
  void stop() throws IOException {
    service.close();
  }

  @Test
  void coldSparkOutputMovesWhileAReaderCarriesOn() throws Exception {

    List<File> names = new ArrayList<>();
    for (int map = 0; map < FILES; map++) {
      File name = parts.block(1, "shuffle_1_" + map + "_0.data");
      File temporary = parts.block(1, name.getName() + ".uuid");
      write(SparkHooks.open(temporary, true), map);
      assertThat(temporary.renameTo(name)).isTrue();
      names.add(name);
    }

    moveWhileReading(names);

    Processes.await("the originals to go", () -> moveAndCount(0, 1, 2) == FILES);
    assertThat(service.filesOn(0).size()).isBetween(1, FILES / 2 + 1);
    names.forEach(File::delete);
    assertThat(service.filesOn(0, 1, 2)).isEmpty();
  }

  @Test
  void aDrainedDriveLosesSparksOutputAndIndexesAtOnceAndTakesNoMore() throws Exception {

    List<File> names = new ArrayList<>();
    for (String name :
        new String[] {"shuffle_1_1_0.data", "shuffle_1_1_0.index", "shuffle_1_2_0.data"}) {
      names.add(parts.block(1, name));
    }
    write(SparkHooks.open(names.get(0), false), 0);
    write(SparkHooks.open(names.get(1), false), 1);
    assertThat(service.filesOn(0)).hasSize(2);

    service.ledger.configure(0, new Ceiling(0.99, 0, 0, Ceiling.NO_SIZE), true);
    write(SparkHooks.open(names.get(2), false), 2);

    Processes.await("the drive to empty", () -> moveAndCount(0) == 0);
    for (int file = 0; file < names.size(); file++) {
      assertThat(names.get(file)).hasBinaryContent(content(file));
    }
  }

  @Test
  void theOutputOfAnExecutorThatHasLeftMovesToItsOwnNameAndThatOfALiveOneIsLeftToIt()
      throws Exception {
    File departed = writeOutput(1, 0);
    parts = new AgentParts(service);
    File ofLive = writeOutput(1, 1);
    Files.createDirectories(Paths.get(service.appDirs.get(2), parts.agent.placer.dirs.containerId));
    parts = new AgentParts(service);
    mover = parts.agent.moverFor(parts.engines);
    File own = writeOutput(2, 2);

    service.ledger.configure(0, new Ceiling(0.99, 0, 0, Ceiling.NO_SIZE), true);
    Processes.await("two files to leave", () -> moveAndCount(0) == 1);

    assertThat(service.filesOn(0)).containsExactly(ofLive.toPath().toRealPath());
    assertThat(Files.isSymbolicLink(departed.toPath())).isFalse();
    assertThat(departed).hasBinaryContent(content(0));
    assertThat(own).hasBinaryContent(content(2));
    assertThat(service.filesOn(1, 2)).hasSize(2);
  }

  @Test
  void aJvmThatEndsLeavesEachFileInOnePlaceAndMovesNoMore() throws Exception {
    File moved = writeOutput(1, 0);
    File late = writeOutput(1, 1);
    Files.move(late.toPath(), home.resolve("hidden"));
    service.ledger.configure(0, new Ceiling(0.99, 0, 0, Ceiling.NO_SIZE), true);
    Processes.await("a copy", () -> moveAndCount(1, 2) == 1);
    Files.move(home.resolve("hidden"), late.toPath());

    mover.finish();

    assertThat(moveAndCount(1, 2)).isOne();
    assertThat(service.filesOn(0)).containsExactly(late.toPath().toRealPath());
    assertThat(moved).hasBinaryContent(content(0));
  }

  @Test
  void coldMapOutputMovesUnlessItsIndexSaysThatMoreIsToCome() throws Exception {
    List<File> names = new ArrayList<>();
    for (int map = 0; map < FILES; map++) {
      File name = parts.name("output/attempt_1_0001_m_" + map + "_0/file.out");
      write(parts.open(name, false), map);
      long length = map < 9 ? FILE_BYTES : FILE_BYTES + 1;
      byte[] index = ByteBuffer.allocate(32).putLong(0).putLong(0).putLong(length).array();
      try (OutputStream out = parts.open(new File(name + ".index"), false)) {
        out.write(index);
      }
      names.add(name);
    }

    moveWhileReading(names);

    for (File unfinished : names.subList(9, FILES)) {
      assertThat(service.filesOn(0)).contains(unfinished.toPath().toRealPath());
    }
  }

  @Test
  void tezSpillsMoveOnlyIfTheyAreOutputEvenWithAnEmptyLastPartition() throws Exception {
    List<File> names = new ArrayList<>();
    for (int spill = 0; spill < FILES; spill++) {
      String output = "attempt_1_0001_1_00_" + spill + "_0_10001";
      Configuration conf = new Configuration(false);
      conf.setBoolean("tez.runtime.enable.final-merge.in.output", spill >= 9);
      TezHooks.beforeSpill(new TezTaskOutputFiles(conf, output, 1), null);
      File name = parts.name("output/" + output + "_0/file.out");
      write(parts.open(name, false), spill);
      try (OutputStream out = parts.open(new File(name + ".index"), false)) {
        out.write(ByteBuffer.allocate(56).putLong(16, FILE_BYTES).array());
      }
      names.add(name);
    }

    moveWhileReading(names);

    for (File toBeMerged : names.subList(9, FILES)) {
      assertThat(service.filesOn(0)).contains(toBeMerged.toPath().toRealPath());
    }
  }

  @Test
  void aMoveThatFailsIsCountedOnceAndLeavesTheFileAndTheLedgerAsTheyWere() throws Exception {
    File output = parts.block(1, "shuffle_1_1_0.data");
    write(SparkHooks.open(output, false), 0);
    for (int hdd = 1; hdd <= 2; hdd++) {
      Files.createFile(Paths.get(service.appDirs.get(hdd), Store.DIR));
    }
    service.ledger.configure(0, new Ceiling(0.99, 0, 0, Ceiling.NO_SIZE), true);

    for (int round = 0; round < 3; round++) {
      mover.moveWhatIsCold(false);
    }

    assertThat(service.metric("RescueFailedFaults")).isOne();
    assertThat(service.ledger.temporaryBytes()).isEqualTo(FILE_BYTES);
    assertThat(output).hasBinaryContent(content(0));
  }

  private File writeOutput(int hdd, int map) throws IOException {
    File name = parts.block(hdd, "shuffle_1_" + map + "_0.data");
    write(SparkHooks.open(name, false), map);
    return new File(name.getPath());
  }

  private void moveWhileReading(List<File> names) throws Exception {
    assertThat(service.filesOn(1, 2)).isEmpty();
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> reader = CompletableFuture.runAsync(() -> readUntil(done, names));
    try {
      Processes.await("half of flash to be free", () -> moveAndCount(1, 2) >= FILES / 2);
    } finally {
      done.set(true);
    }
    reader.get();
  }

  private int moveAndCount(int... volumes) {
    mover.moveWhatIsCold(false);
    return service.filesOn(volumes).size();
  }

  private static void readUntil(AtomicBoolean done, List<File> names) {
    for (int round = 0; !done.get(); round++) {
      assertThat(names.get(round % FILES)).hasBinaryContent(content(round % FILES));
    }
  }

  private static void write(OutputStream stream, int map) throws IOException {
    try (OutputStream out = stream) {
      out.write(content(map));
    }
  }

  private static byte[] content(int map) {
    byte[] bytes = new byte[FILE_BYTES];
    Arrays.fill(bytes, (byte) map);
    return bytes;
  }
}
