package io.spillway.window;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.spillway.fetch.Block;
import io.spillway.fetch.BlockSource;
import io.spillway.fetch.Copy;
import io.spillway.testing.FileWatch;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Real outputs on a hard disk, whose blocks a test fetches as a shuffle service would. */
final class Shuffle implements AutoCloseable {
  static final int REDUCERS = 200;
  static final int MAPS = 3;
  private static final int MEAN_BLOCK_BYTES = 12_000;

  final LocalService service;
  final Path home = Files.createTempDirectory("shuffle");
  final Random random;
  long fetchedBytes;
  long servedBytes;
  private final byte[][] contents = new byte[MAPS][];
  private final int[][] offsets = new int[MAPS][REDUCERS + 1];

  Shuffle(long seed, String ceiling) throws Exception {
    random = new Random(seed);
    service = new LocalService(home, home.resolve("flash"), 1, ceiling);
    service.startContainer();
    settle();

    for (int map = 0; map < MAPS; map++) {
      for (int reducer = 0; reducer < REDUCERS; reducer++) {
        offsets[map][reducer + 1] =
            offsets[map][reducer] + 1 + random.nextInt(2 * MEAN_BLOCK_BYTES);
      }
      write(map);
    }
    settle();
  }

  /** Waits for the next step of the clock that files get their times from. */
  static void settle() throws InterruptedException {
    Thread.sleep(30);
  }

  Path pathOf(int map) {
    return Paths.get(service.appDirs.get(1), "map" + map + ".data");
  }

  Path windowsDir() {
    return Paths.get(service.dirs.get(0), ReadAhead.DIR);
  }

  Set<Path> windows() {
    return FileWatch.filesUnder(windowsDir()).keySet();
  }

  /** Writes new bytes with the same length, into the same inode if the file is there. */
  void write(int map) throws IOException {
    contents[map] = new byte[offsets[map][REDUCERS]];
    random.nextBytes(contents[map]);
    Files.write(pathOf(map), contents[map]);
  }

  void delete(int map) throws IOException {
    Files.deleteIfExists(pathOf(map));
    contents[map] = new byte[0];
  }

  /** Runs reducers in this order, so many at a time, each fetching in an order of its own. */
  void reduce(List<Integer> reducers, int together) throws Exception {
    Deque<Integer> waiting = new ArrayDeque<>(reducers);
    List<Deque<int[]>> running = new ArrayList<>();
    while (!waiting.isEmpty() || !running.isEmpty()) {
      while (running.size() < together && !waiting.isEmpty()) {
        int reducer = waiting.remove();
        List<int[]> blocks =
            IntStream.range(0, MAPS).mapToObj(map -> new int[] {map, reducer}).collect(toList());
        Collections.shuffle(blocks, random);
        running.add(new ArrayDeque<>(blocks));
      }
      int[] next = running.get(random.nextInt(running.size())).remove();
      running.removeIf(Deque::isEmpty);
      fetch(next[0], next[1]);
    }
  }

  /** Returns whether it came from a window, and fails if it is not what the original holds now. */
  boolean fetch(int map, int reducer) throws Exception {
    int start = offsets[map][reducer];
    int end = offsets[map][reducer + 1];
    byte[] served = fetch(service, new Block(pathOf(map).toString(), start, end - start));

    fetchedBytes += end - start;
    if (served != null) {
      servedBytes += served.length;
      assertThat(contents[map].length).as("the output exists").isPositive();
      assertThat(Arrays.equals(served, Arrays.copyOfRange(contents[map], start, end)))
          .as("block %d of map %d is right", reducer, map)
          .isTrue();
    }
    return served != null;
  }

  /** Returns null if the reader is to read the original. */
  static byte[] fetch(LocalService service, Block block) throws Exception {
    BlockSource.Fetch fetch = service.readAhead.prepare(block);
    if (fetch == null) {
      return null;
    }
    CompletableFuture<Copy> answer = new CompletableFuture<>();
    fetch.start(answer::complete);
    Copy copy = answer.get();
    if (copy == null) {
      return null;
    }
    copy.release();
    return copy.bytes;
  }

  /** What was read of the originals, for windows and by the readers, against what was fetched. */
  double readsAgainstStock() {
    return (double) (service.metric("WindowReadBytes") + fetchedBytes - servedBytes) / fetchedBytes;
  }

  double servedShare() {
    return (double) servedBytes / fetchedBytes;
  }

  static List<Integer> inOrder() {
    return IntStream.range(0, REDUCERS).boxed().collect(toList());
  }

  List<Integer> inNoOrder() {
    List<Integer> reducers = inOrder();
    Collections.shuffle(reducers, random);
    return reducers;
  }

  /** Ends the application, which must give back all the room that its windows had. */
  @Override
  public void close() throws IOException {
    try (LocalService running = service) {
      running.endApplication();
      Processes.await(
          "the windows to go",
          () -> {
            running.readAhead.tidy(0);
            return windows().isEmpty()
                && running.metric("FlashWindowBytes") == 0
                && running.metric("FlashReservedBytes") == 0;
          });
      assertThat(running.metric("InternalErrors")).isZero();
    } catch (Exception e) {
      throw new IOException(e);
    }
    MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
  }
}
