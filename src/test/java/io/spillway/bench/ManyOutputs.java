package io.spillway.bench;

import io.spillway.fetch.Block;
import io.spillway.fetch.Copy;
import io.spillway.testing.FileWatch;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import io.spillway.window.ReadAhead;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Measures the heap that the NodeManager needs for outputs that are being read through windows. */
final class ManyOutputs {
  private static final int OUTPUTS = 100_000;
  private static final int BLOCK_BYTES = 200;
  private static final int BLOCKS = 16;

  private ManyOutputs() {}

  static void run() throws Exception {
    Path home = Files.createTempDirectory(Paths.get("target").toAbsolutePath(), "outputs");
    try (LocalService service = new LocalService(home, home.resolve("flash"), 1, "5g")) {
      service.startContainer();
      for (int output = 0; output < OUTPUTS; output++) {
        Files.write(pathOf(service, output), new byte[BLOCKS * BLOCK_BYTES]);
      }

      long before = Overhead.liveHeapBytes();
      for (int reducer = 0; reducer < 4; reducer++) {
        for (int output = 0; output < OUTPUTS; output++) {
          CompletableFuture<Copy> answer = new CompletableFuture<>();
          service
              .readAhead
              .prepare(
                  new Block(
                      pathOf(service, output).toString(),
                      (long) reducer * BLOCK_BYTES,
                      BLOCK_BYTES))
              .start(answer::complete);
          Optional.ofNullable(answer.get()).ifPresent(Copy::release);
        }
      }
      long heapBytes = Overhead.liveHeapBytes() - before;

      int windows = FileWatch.filesUnder(Paths.get(service.dirs.get(0), ReadAhead.DIR)).size();
      System.out.printf(
          "%d outputs being read, with %d windows: heap +%.1f MB%n",
          OUTPUTS, windows, heapBytes / 1048576.0);
    } finally {
      Processes.run("rm", "-rf", home);
    }
  }

  private static Path pathOf(LocalService service, int output) {
    return Paths.get(service.appDirs.get(1), output + ".data");
  }
}
