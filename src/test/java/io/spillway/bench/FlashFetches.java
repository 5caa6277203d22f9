package io.spillway.bench;

import io.spillway.jobs.SparkRun;
import io.spillway.store.Mount;
import io.spillway.testing.Cluster;
import io.spillway.testing.NodeProcess;
import io.spillway.testing.Placed;
import io.spillway.testing.Signals;
import io.spillway.testing.SmallDrive;
import io.spillway.testing.Undo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Times fetches from flash through Spark's shuffle service, in a NodeManager with Spillway and in a
 * stock one whose local dir is the drive.
 */
final class FlashFetches {
  private static final String APP = "application_1_0001";
  private static final int MAPS = 128;
  private static final int REDUCERS = 16;
  private static final int BLOCK_BYTES = 32 << 10;

  private FlashFetches() {}

  static void run() throws Exception {
    try (Undo undo = Undo.atExit()) {
      Path home = Files.createTempDirectory(Paths.get("target").toAbsolutePath(), "fetches");
      undo.delete(home);
      SmallDrive drive = undo.closing(new SmallDrive(home, 256));
      Cluster cluster = undo.closing(new Cluster(home));
      ShuffleClient[] clients = {
        start(cluster, drive.root.resolve("yarn"), true, undo),
        start(cluster, drive.root.resolve("stock"), false, undo)
      };
      System.out.println(
          "Fetches of 32 KB, time against stock, from the page cache: "
              + compare(clients, 400, () -> {}));
      System.out.println("The same from the flash drive: " + compare(clients, 24, drive::evict));
    }
  }

  private static Spread compare(ShuffleClient[] clients, int turns, Signals.Action beforeTurn)
      throws Exception {
    Spread ratio = new Spread();
    for (int round = -3; round < 9; round++) {
      long[] nanos = new long[2];
      // In short turns, so that the machine's noise falls on both alike.
      for (int turn = 0; turn < turns; turn++) {
        int which = (turn + turn / 2) % 2;
        beforeTurn.run();
        long start = System.nanoTime();
        clients[which].fetch(MAPS, turn / 2 % REDUCERS, BLOCK_BYTES);
        nanos[which] += System.nanoTime() - start;
      }
      if (round >= 0) {
        ratio.add((double) nanos[0] / nanos[1]);
      }
    }
    return ratio;
  }

  private static ShuffleClient start(Cluster cluster, Path flash, boolean spillway, Undo undo)
      throws Exception {
    Configuration settings = cluster.nodeSettings(flash);
    int port = SparkRun.addShuffleService(settings);
    // YARN does not know the application, so its files would be swept up.
    settings.setInt(YarnConfiguration.DEBUG_NM_DELETE_DELAY_SEC, -1);
    if (!spillway) {
      settings.set(YarnConfiguration.NM_AUX_SERVICES, "spark_shuffle");
      settings.unset(YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS);
    }
    NodeProcess node = undo.closing(new NodeProcess(settings));
    node.options.remove("-XX:TieredStopAtLevel=1");
    node.start();
    String path = "usercache/user/appcache/" + APP + "/blockmgr-" + UUID.randomUUID() + "/00";
    Path stored = Files.createDirectories(flash.resolve(path));
    Path names = Files.createDirectories(node.localDirs.get(spillway ? 1 : 0).resolve(path));
    ByteBuffer index = ByteBuffer.allocate((REDUCERS + 1) * Long.BYTES);
    IntStream.rangeClosed(0, REDUCERS).forEach(at -> index.putLong((long) at * BLOCK_BYTES));
    for (int map = 0; map < MAPS; map++) {
      String name = "shuffle_0_" + map + "_0";
      write(names.resolve(name + ".index"), stored, index.array());
      write(names.resolve(name + ".data"), stored, new byte[REDUCERS * BLOCK_BYTES]);
    }
    return undo.closing(new ShuffleClient(port, APP, names.getParent()));
  }

  private static void write(Path name, Path dir, byte[] bytes) throws IOException {
    if (name.startsWith(dir)) {
      Files.write(name, bytes);
    } else {
      Placed.write(name, dir, new Mount(dir).id(), bytes);
    }
  }
}
