package io.spillway.bench;

import io.spillway.nodemanager.cleanup.CleanupParts;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import io.spillway.store.Store;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import io.spillway.testing.RawClient;
import io.spillway.volume.Dirs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** Measures the NodeManager's side at the usual load and at ten times that. */
final class Scale {
  private Scale() {}

  static void run() throws Exception {
    // The first run warms the JVM.
    for (int load : new int[] {1, 1, 10}) {
      Path home = Files.createTempDirectory(Paths.get("/dev/shm"), "spillway-scale");
      try (LocalService service = new LocalService(home, home, 12, "1g")) {
        System.out.printf(
            "%d containers at once, %d applications, %d files%n",
            50 * load, 100 * load, 100_000 * load);
        requests(service, 50 * load, 100 * load, 100_000 * load);
        walks(service, 100 * load, 100_000 * load);
      } finally {
        Processes.run("rm", "-rf", home);
      }
    }
  }

  /** Two waves of containers place, finish and leave files. Flash overflows early on. */
  private static void requests(LocalService service, int containers, int apps, int files)
      throws Exception {
    long heapBefore = Overhead.liveHeapBytes();
    long nanos = 0;
    long heapBytes = 0;
    for (int first = 0; first < apps; first += containers) {
      long start = System.nanoTime();
      List<RawClient> clients = new ArrayList<>();
      while (clients.size() < containers) {
        clients.add(RawClient.of(service.startContainer(appId(first + clients.size()))));
      }
      for (int file = 0; file < files / apps; file++) {
        for (RawClient client : clients) {
          client.send(RawClient.frame(Message.Verb.PLACE, Message.NO_VOLUME, file, 100_000));
        }
        for (RawClient client : clients) {
          ByteBuffer frames = ByteBuffer.allocate(Message.BYTES);
          new Message(Message.Verb.RELEASE, Kind.SPILL, client.answer().volume, file, 100_000, 1, 0)
              .writeTo(frames);
          client.send(frames.array());
        }
      }
      nanos += System.nanoTime() - start;
      heapBytes = Overhead.liveHeapBytes() - heapBefore;
      for (RawClient client : clients) {
        client.close();
      }
    }
    System.out.printf("  requests: %.2f s, heap +%.2f MB%n", nanos / 1e9, heapBytes / 1048576.0);
  }

  /** The files are real, and lie where a departed executor leaves its shuffle output. */
  private static void walks(LocalService service, int apps, int files) throws IOException {
    List<Path> appDirs = new ArrayList<>();
    for (int app = 0; app < apps; app++) {
      appDirs.add(Paths.get(service.appDirs.get(0)).resolveSibling(appId(app)));
      Path store =
          Files.createDirectories(
              appDirs
                  .get(app)
                  .resolve(Store.groupsOf("container_1_0001_01_000002", "blockmgr-1/shuffle_1")));
      for (int file = 0; file < files / apps; file++) {
        Files.createFile(store.resolve("0c+shuffle_1_" + file + "_0.data+a"));
      }
    }
    long start = System.nanoTime();
    service.ledger.endScan(0, Dirs.bytesByApplication(Paths.get(service.dirs.get(0))));
    long scanned = System.nanoTime();
    long orphans = appDirs.stream().mapToLong(CleanupParts::countOrphans).sum();
    System.out.printf(
        "  scan: %.2f s; sweep: %.2f s for %d deletions%n",
        (scanned - start) / 1e9, (System.nanoTime() - scanned) / 1e9, orphans);
  }

  private static String appId(int number) {
    return "application_1_" + (1000 + number);
  }
}
