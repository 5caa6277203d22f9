package io.spillway.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.fetch.Block;
import io.spillway.protocol.BlockRequest;
import io.spillway.protocol.Handshake;
import io.spillway.protocol.Ticket;
import io.spillway.testing.Processes;
import io.spillway.testing.RawClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A window is only a cache. {@link Shuffle} compares every block served with the original. */
@Timeout(120)
final class WindowSafetyTest {
  @Property(seed = "7", tries = 30)
  void whateverHappensWhatIsServedIsTheOriginal(@ForAll long seed) throws Exception {
    try (Shuffle shuffle = new Shuffle(seed, seed % 2 == 0 ? "3m" : "100m")) {
      for (int first = 0; first < Shuffle.REDUCERS; first += 10) {
        shuffle.reduce(Shuffle.inOrder().subList(first, first + 10), 4);
        shuffle.reduce(shuffle.inNoOrder().subList(0, 1), 1);
        strike(shuffle);
      }

      assertThat(shuffle.servedBytes).isPositive();
    }
  }

  @Test
  void aWindowIsNotServedOnceItsOutputHasBeenWrittenAgainOrDeleted() throws Exception {
    try (Shuffle shuffle = underWay()) {
      shuffle.write(0);
      shuffle.delete(1);

      assertThat(shuffle.fetch(0, 10)).isFalse();
      assertThat(shuffle.fetch(1, 10)).isFalse();
      assertThat(shuffle.fetch(2, 10)).isTrue();
    }
  }

  @Test
  void aDrainedDriveLosesItsWindowsAndGetsNoMore() throws Exception {
    try (Shuffle shuffle = underWay()) {
      setDraining(shuffle, true);

      Processes.await("the windows to go", () -> shuffle.windows().isEmpty());
      long served = shuffle.servedBytes;
      shuffle.reduce(Shuffle.inOrder().subList(10, Shuffle.REDUCERS), 4);
      assertThat(shuffle.servedBytes).isEqualTo(served);
    }
  }

  @Test
  void aSpentWriteBudgetMeansNoWindows() throws Exception {
    try (Shuffle shuffle = new Shuffle(1, "100m")) {
      shuffle.service.ledger.setWriteBudgetSpent(0, 1);

      shuffle.reduce(Shuffle.inOrder(), 4);

      assertThat(shuffle.windowsDir()).doesNotExist();
    }
  }

  @Test
  void onlyTheNodeManagerCanEnterTheDirOfWindows() throws Exception {
    try (Shuffle shuffle = underWay()) {
      assertThat(Files.getPosixFilePermissions(shuffle.windowsDir()))
          .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"map0.data", "file", "dir/map0.data", "../application_1_0001/map0.data"})
  void anAgentGetsNoBlockOfAnotherApplication(String path) throws Exception {
    try (Shuffle shuffle = underWay()) {
      Path victim = shuffle.pathOf(0);
      Path own = Files.createDirectory(victim.getParent().resolveSibling("application_1_0002"));
      Files.createSymbolicLink(own.resolve("file"), victim);
      Files.createSymbolicLink(own.resolve("dir"), victim.getParent());
      Shuffle.settle();

      assertThat(bytesServed(shuffle.service.startContainer("application_1_0002"), path)).isZero();
      assertThat(bytesServed(shuffle.service.startContainer(), "map0.data")).isPositive();
    }
  }

  @Test
  void aLinkToAnotherApplicationsOutputIsLeftToTheShuffleService() throws Exception {
    try (Shuffle shuffle = underWay()) {
      Path own =
          Files.createDirectory(shuffle.pathOf(0).getParent().resolveSibling("application_1_0002"));
      Path link = Files.createSymbolicLink(own.resolve("map.data"), shuffle.pathOf(0));

      assertThat(shuffle.service.readAhead.prepare(new Block(link.toString(), 0, 1000))).isNull();
    }
  }

  @Test
  void aNamedPipeIsNotOpened() throws Exception {
    try (Shuffle shuffle = underWay()) {
      shuffle.delete(0);
      Processes.run("mkfifo", shuffle.pathOf(0));

      assertThat(bytesServed(shuffle.service.startContainer(), "map0.data")).isZero();
      assertThat(shuffle.fetch(1, 10)).isTrue();
    }
  }

  private static Shuffle underWay() throws Exception {
    Shuffle shuffle = new Shuffle(1, "100m");
    shuffle.reduce(Shuffle.inOrder().subList(0, 10), 2);
    assertThat(shuffle.windows()).isNotEmpty();
    return shuffle;
  }

  private static long bytesServed(Ticket ticket, String path) throws IOException {
    try (RawClient client =
        new RawClient(ticket.port)
            .shakeHands(Handshake.Purpose.BLOCKS, ticket.containerId, ticket.secret)) {
      long bytes = 0;
      for (long offset = 0; offset < 500_000; offset += 10_000) {
        bytes += client.fetch(new BlockRequest(1, path, offset, 10_000)).length;
      }
      return bytes;
    }
  }

  private static void strike(Shuffle shuffle) throws Exception {
    int map = shuffle.random.nextInt(Shuffle.MAPS);
    switch (shuffle.random.nextInt(7)) {
      case 0:
        shuffle.delete(map);
        break;
      case 1:
      case 2:
        shuffle.write(map);
        Shuffle.settle();
        break;
      case 3:
        setDraining(shuffle, shuffle.random.nextInt(3) == 0);
        break;
      case 4:
        shuffle.service.stopEndpoint();
        shuffle.service.restart();
        break;
      default:
        damageWindows(shuffle);
    }
  }

  /**
   * Does what a failed drive can: loses a file, cuts it, zeroes it, or gives it another's bytes.
   */
  private static void damageWindows(Shuffle shuffle) throws IOException {
    byte[] other = {};
    for (Path window : shuffle.windows()) {
      try {
        byte[] bytes = Files.readAllBytes(window);
        byte[][] damaged = {Arrays.copyOf(bytes, bytes.length / 2), new byte[bytes.length], other};
        int choice = shuffle.random.nextInt(damaged.length + 1);
        if (choice == damaged.length) {
          Files.delete(window);
        } else {
          Files.write(window, damaged[choice], StandardOpenOption.TRUNCATE_EXISTING);
        }
        other = bytes;
      } catch (NoSuchFileException e) {
        // It has just been freed.
      }
    }
  }

  private static void setDraining(Shuffle shuffle, boolean draining) {
    shuffle.service.ledger.configure(0, shuffle.service.flashCeiling(), draining);
  }
}
