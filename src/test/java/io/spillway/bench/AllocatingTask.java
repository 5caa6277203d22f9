package io.spillway.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteStreams;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.fs.Path;

/**
 * A container for {@link Overhead}. It prints its CPU ms, its peak MB, and the µs of an allocation
 * and of a small file.
 */
public final class AllocatingTask {
  private AllocatingTask() {}

  public static void main(String[] arguments) throws IOException {
    int allocations = Integer.parseInt(arguments[0]);
    Configuration conf = new Configuration();
    conf.set("dirs", System.getenv("LOCAL_DIRS"));
    LocalDirAllocator allocator = new LocalDirAllocator("dirs");
    FileSystem fs = FileSystem.getLocal(conf).getRaw();
    Path first =
        allocator.getLocalPathForWrite("attempt_1_0001_m_000000_0_spill_0.out", 1000, conf);
    try (OutputStream out = fs.create(first)) {
      out.write(new byte[1000]);
    }
    fs.delete(first, true);

    long start = 0;
    for (int number = -allocations; number < allocations; number++) {
      start = number == 0 ? System.nanoTime() : start;
      allocator.getLocalPathForWrite(
          "attempt_1_0001_m_000001_0_spill_" + (allocations + number) + ".out", 1000, conf);
    }
    double micros = (System.nanoTime() - start) / 1e3 / Math.max(1, allocations);

    int files = allocations / 10;
    for (int number = -files; number < files; number++) {
      start = number == 0 ? System.nanoTime() : start;
      Path path =
          allocator.getLocalPathForWrite(
              "attempt_1_0001_m_000002_0_spill_" + (files + number) + ".out", 1000, conf);
      try (OutputStream out = fs.create(path)) {
        out.write(new byte[1000]);
      }
      try (InputStream in = fs.open(path)) {
        ByteStreams.exhaust(in);
      }
      fs.delete(path, true);
    }
    double lifeMicros = (System.nanoTime() - start) / 1e3 / Math.max(1, files);

    long cpuNanos = 0;
    for (File thread : new File("/proc/self/task").listFiles()) {
      cpuNanos += Long.parseLong(find(new File(thread, "schedstat"), "^(\\d+)"));
    }
    long peakKib = Long.parseLong(find(new File("/proc/self/status"), "VmHWM:\\s+(\\d+)"));
    System.out.println(cpuNanos / 1e6 + " " + peakKib / 1024.0 + " " + micros + " " + lifeMicros);
  }

  private static String find(File file, String regex) throws IOException {
    Matcher found =
        Pattern.compile(regex).matcher(new String(Files.readAllBytes(file.toPath()), UTF_8));
    found.find();
    return found.group(1);
  }
}
