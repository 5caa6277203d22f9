package io.spillway.agent.engine.hadoop;

import io.spillway.agent.file.NewFile;
import io.spillway.agent.file.PlacedStream;
import io.spillway.agent.file.Placer;
import io.spillway.protocol.Kind;
import io.spillway.reflect.Reflect;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * MapReduce's native collector writes its files itself, so none can be rescued. But none is larger
 * than its sort buffer and the spills that it merges. So each is made beforehand, and gets flash
 * only if all of that can be promised.
 */
public final class NativeCollectorHooks {
  private static final int DEFAULT_SORT_MB = 100;

  /** A codec can make rows a little longer, and each partition has a trailer. */
  private static final double GROWTH = 1.25;

  private static final int BYTES_PER_PARTITION = 32;

  /** A task has one collector, which one thread drives. */
  private static final List<PlacedStream> OPEN = new ArrayList<>();

  private static long spilledBytes;

  private NativeCollectorHooks() {}

  public static synchronized Object pathForWrite(
      Object allocator, String path, long unknown, Object conf) throws IOException {
    Object name = Reflect.call(allocator, "getLocalPathForWrite", path, unknown, conf);
    Placer placer = HadoopEngine.placer();
    File file = new File((String) Reflect.call(Reflect.call(name, "toUri"), "getPath"));
    Kind kind =
        path.endsWith(".index")
            ? Kind.INDEX
            : path.endsWith("/file.out") ? Kind.OUTPUT : Kind.SPILL;
    long maxBytes =
        BYTES_PER_PARTITION
            * (1L + (Integer) Reflect.call(conf, "getInt", "mapreduce.job.reduces", 1));
    // The output's index is asked for before the output is written.
    if (kind != Kind.INDEX) {
      spilledBytes += finishOpenFiles();
      long buffer =
          (long)
                  (Integer)
                      Reflect.call(conf, "getInt", "mapreduce.task.io.sort.mb", DEFAULT_SORT_MB)
              << 20;
      maxBytes += (long) (GROWTH * (double) (buffer + (kind == Kind.OUTPUT ? spilledBytes : 0)));
    }
    String stored = placer.canPlace(file) ? placer.dirs.relativePathOf(file) : null;
    PlacedStream out =
        stored == null
            ? null
            : placer.deletes.open(
                new NewFile(file, kind, stored, NewFile.Proof.CHECKSUMS), maxBytes);
    if (out != null) {
      OPEN.add(out);
      out.reserve(maxBytes);
    }
    return name;
  }

  public static synchronized @Nullable Object collectorClosed() throws IOException {
    finishOpenFiles();
    spilledBytes = 0;
    HadoopEngine.placer().deletes.sweep();
    return null;
  }

  private static long finishOpenFiles() throws IOException {
    long bytes = 0;
    while (!OPEN.isEmpty()) {
      PlacedStream out = OPEN.remove(0);
      out.closeAfterAnotherWriter();
      bytes += out.length();
    }
    return bytes;
  }
}
