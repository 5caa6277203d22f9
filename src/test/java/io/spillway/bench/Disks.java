package io.spillway.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.spillway.placement.Traffic;
import io.spillway.testing.Processes;
import io.spillway.testing.Undo;
import io.spillway.volume.Devices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The flash dir and the hard-disk dirs of a benchmark, real or modelled. */
final class Disks {
  /** Modelled disks are slowed so that this machine's cores are as many threads as the model's. */
  private static final int MODELLED_HDDS = 2;

  final Path flash;
  final List<Path> hdds;

  private Disks(Path flash, List<Path> hdds) {
    this.flash = flash;
    this.hdds = hdds;
  }

  /** Works in a new dir under each of these, and deletes it afterwards. */
  static Disks real(Path flash, List<Path> hdds, Undo undo) throws IOException {
    List<Path> dirs = new ArrayList<>();
    for (Path parent : Iterables.concat(Arrays.asList(flash), hdds)) {
      dirs.add(Files.createTempDirectory(parent.toAbsolutePath(), "spillway-bench"));
      undo.delete(Iterables.getLast(dirs));
    }
    return new Disks(dirs.get(0), dirs.subList(1, dirs.size()));
  }

  /** Makes ext4 on loop devices: flash at the host's speed, and hard disks timed by spindle.c. */
  static Disks modelled(Path home, int flashMb, int dataMb, double threadsPerHdd, Undo undo)
      throws Exception {
    double slowdown = threadsPerHdd * MODELLED_HDDS / Runtime.getRuntime().availableProcessors();
    Path spindle = compile("spindle", Processes.run("pkg-config", "--cflags", "--libs", "fuse3"));
    List<Path> hdds = new ArrayList<>();
    while (hdds.size() < MODELLED_HDDS) {
      Path dir = Files.createDirectory(home.resolve("hdd" + hdds.size()));
      Path model = Files.createDirectory(dir.resolve("model"));
      Processes.run(spindle, image(dir, 4096 + 16 * dataMb), slowdown, model);
      undo.unmount(model);
      hdds.add(mount(model.resolve("disk"), dir, true, undo));
    }
    Path dir = Files.createDirectory(home.resolve("flash"));
    Disks disks = new Disks(mount(image(dir, flashMb), dir, false, undo), hdds);
    disks.limitPageCache(dataMb / 8, undo);
    return disks;
  }

  /**
   * Waits for what has been written to reach the hard disks, and returns all their traffic so far.
   */
  long settledHddBytes() throws Exception {
    long bytes = 0;
    for (Path hdd : hdds) {
      Processes.run("sync", "-f", hdd);
      Traffic traffic = Devices.trafficOf(Devices.deviceOf(hdd));
      bytes += traffic.readBytes + traffic.writtenBytes;
    }
    return bytes;
  }

  private void limitPageCache(int megabytes, Undo undo) throws Exception {
    List<String> command =
        Lists.newArrayList(compile("pagecache", "").toString(), "" + megabytes, flash.toString());
    hdds.forEach(hdd -> command.add(hdd.toString()));
    Process limiter =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    undo.add(() -> limiter.destroyForcibly().waitFor());
  }

  private static Path image(Path dir, int megabytes) throws Exception {
    Path image = dir.resolve("image");
    Processes.run("truncate", "-s", megabytes + "M", image);
    Processes.run(
        "mkfs.ext4",
        "-q",
        "-b4096",
        "-m0",
        "-Jsize=16",
        "-Elazy_itable_init=0,lazy_journal_init=0",
        image);
    return image;
  }

  private static Path mount(Path backing, Path dir, boolean hdd, Undo undo) throws Exception {
    Path device =
        Paths.get(Processes.run("losetup", "--find", "--show", "--direct-io=on", backing));
    undo.add(() -> Processes.run("losetup", "--detach", device));
    if (hdd) {
      Path sys = Paths.get("/sys/block").resolve(device.getFileName());
      tune(sys, "queue/rotational", 1, "queue/rotational", undo);
      tune(sys, "queue/nr_requests", 8, "queue/nr_requests", undo);
      tune(sys, "bdi/max_bytes", 96 << 20, "bdi/max_ratio", undo);
      tune(sys, "bdi/strict_limit", 1, "bdi/strict_limit", undo);
    }
    Path root = Files.createDirectory(dir.resolve("fs"));
    Processes.run("mount", "-o", "noatime", device, root);
    undo.unmount(root);
    return root;
  }

  private static void tune(Path sys, String name, int value, String restoredThrough, Undo undo)
      throws IOException {
    byte[] before = Files.readAllLines(sys.resolve(restoredThrough)).get(0).getBytes(UTF_8);
    undo.add(() -> Files.write(sys.resolve(restoredThrough), before));
    Files.write(sys.resolve(name), String.valueOf(value).getBytes(UTF_8));
  }

  private static Path compile(String name, String flags) throws Exception {
    Path program = Paths.get("target", name).toAbsolutePath();
    List<Object> command =
        Lists.newArrayList(
            "gcc", "-std=c23", "-O2", "-Wall", "src/test/c/" + name + ".c", "-o", program);
    Splitter.on(' ').omitEmptyStrings().split(flags).forEach(command::add);
    Processes.run(command.toArray());
    return program;
  }
}
