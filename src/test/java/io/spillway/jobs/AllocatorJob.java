package io.spillway.jobs;

import io.spillway.testing.Signals;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.fs.store.DataBlocks;
import org.apache.log4j.Level;

/**
 * Uses Hadoop's allocator and local filesystem as tasks do. It prints nothing unless something is
 * wrong. Arguments: what to do, and the dir for {@link Signals}.
 */
public final class AllocatorJob {
  public static final int CHUNK_BYTES = 100_003;

  /** A file beside the signals that gets a byte for each chunk that has been written. */
  public static final String PROGRESS = "progress";

  private final Configuration conf = new Configuration();
  private final LocalDirAllocator allocator = new LocalDirAllocator("dirs");
  private final RawLocalFileSystem fs = new RawLocalFileSystem();
  private final String signals;

  private AllocatorJob(String signals) throws IOException {
    this.signals = signals;
    conf.set("dirs", System.getenv("LOCAL_DIRS"));
    // The cache asks for the current user in a way that Java 24 has removed.
    conf.setBoolean("fs.file.impl.disable.cache", true);
    fs.initialize(URI.create("file:///"), conf);
  }

  public static void main(String[] arguments) throws Exception {
    org.apache.log4j.Logger.getRootLogger().setLevel(Level.OFF);
    AllocatorJob job = new AllocatorJob(arguments[1]);
    switch (arguments[0]) {
      case "loneSpill":
        job.loneSpill(Integer.parseInt(arguments[2]));
        break;
      default:
        job.uploadBuffer();
    }
  }

  public static byte[] chunk(int number) {
    byte[] chunk = new byte[CHUNK_BYTES];
    new Random(number).nextBytes(chunk);
    return chunk;
  }

  /** Writes a spill with a hint that is far too low, and makes it the output as a map does. */
  private void loneSpill(int chunks) throws IOException {
    Path spill =
        allocator.getLocalPathForWrite("attempt_1_0001_m_000000_0_spill_0.out", 4 << 20, conf);
    FsPermission mode = new FsPermission((short) 0604);
    try (FSDataOutputStream out = fs.create(spill)) {
      fs.setPermission(spill, mode);
      for (int number = 0; number < chunks; number++) {
        if (number == 10) {
          Signals.send(signals, "writing");
        }
        out.write(chunk(number));
        out.flush();
        Files.write(
            Paths.get(signals, PROGRESS),
            new byte[1],
            StandardOpenOption.CREATE,
            StandardOpenOption.APPEND);
      }
      out.hsync();
    }
    String name = "output/attempt_1_0001_m_000000_0/file.out";
    File output = new File(spill.getParent().toString(), name);
    check(output.getParentFile().exists() || output.getParentFile().mkdirs(), "mkdirs");
    check(new File(spill.toString()).renameTo(output), "rename");
    try (OutputStream index = fs.create(new Path(output + ".index"))) {
      index.write(7);
    }

    Path found = allocator.getLocalPathToRead(name, conf);
    check(fs.getFileStatus(found).getLen() == (long) chunks * CHUNK_BYTES, "length");
    check(
        PosixFilePermissions.toString(Files.getPosixFilePermissions(output.toPath()))
            .equals("rw----r--"),
        "mode");
    try (DataInputStream in = fs.open(found)) {
      byte[] read = new byte[CHUNK_BYTES];
      for (int number = 0; number < chunks; number++) {
        in.readFully(read);
        check(Arrays.equals(read, chunk(number)), "chunk " + number);
      }
    }
    check(new File(output + ".index").length() == 1, "index");
    Signals.send(signals, "holding");
    check(fs.delete(found.getParent(), true), "delete");
  }

  private void uploadBuffer() throws IOException {
    try (DataBlocks.BlockFactory factory = DataBlocks.createFactory("dirs", conf, "disk");
        DataBlocks.DataBlock block = factory.create(1, 40 * CHUNK_BYTES, null)) {
      for (int number = 0; number < 40; number++) {
        if (number == 10) {
          Signals.send(signals, "writing");
        }
        block.write(chunk(number), 0, CHUNK_BYTES);
      }
      byte[] all = block.startUpload().toByteArray();
      for (int number = 0; number < 40; number++) {
        int start = number * CHUNK_BYTES;
        check(
            Arrays.equals(Arrays.copyOfRange(all, start, start + CHUNK_BYTES), chunk(number)),
            "chunk");
      }
    }
  }

  private static void check(boolean condition, String what) {
    if (!condition) {
      throw new IllegalStateException(what);
    }
  }
}
