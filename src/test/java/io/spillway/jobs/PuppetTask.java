package io.spillway.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.log4j.Level;

/** Uses Hadoop's allocator as a task does, one order at a time. Argument: the dir of its orders. */
public final class PuppetTask {
  public static final String ORDER = "order";
  public static final String ANSWER = "answer";

  private final Configuration conf = new Configuration(false);
  private final LocalDirAllocator allocator = new LocalDirAllocator("dirs");
  private final RawLocalFileSystem fs = new RawLocalFileSystem();
  private final Map<String, Integer> written = new HashMap<>();

  private final List<OutputStream> leftOpen = new ArrayList<>();

  public static void main(String[] arguments) throws Exception {
    org.apache.log4j.Logger.getRootLogger().setLevel(Level.OFF);
    Path dir = Paths.get(arguments[0]);
    PuppetTask task = new PuppetTask();
    task.conf.set("dirs", System.getenv("LOCAL_DIRS"));
    task.fs.initialize(URI.create("file:///"), task.conf);
    while (Files.exists(dir)) {
      if (Files.notExists(dir.resolve(ORDER))) {
        Thread.sleep(20);
        continue;
      }
      String order = new String(Files.readAllBytes(dir.resolve(ORDER)), UTF_8);
      Files.delete(dir.resolve(ORDER));
      Path draft = Files.write(dir.resolve("draft"), task.obey(order).getBytes(UTF_8));
      Files.move(draft, dir.resolve(ANSWER), ATOMIC_MOVE);
      if (order.equals("finish") || order.equals("fail")) {
        System.exit(order.equals("fail") ? 7 : 0);
      }
    }
  }

  private String obey(String order) throws IOException {
    String name =
        "attempt_1_0001_m_" + (ThreadLocalRandom.current().nextLong() >>> 1) + "_0_spill_1.out";
    if (order.startsWith("write ")) {
      written.put(name, Integer.parseInt(order.substring("write ".length())));
      return write(name, written.get(name)).toString();
    }
    if (order.startsWith("find ")) {
      return find(order.substring("find ".length()));
    }
    switch (order) {
      case "try":
        return tryOne(name);
      case "mismatch":
        return loadHadoopOutOfTheAgentsSight();
      case "promise":
        leftOpen.add(fs.create(allocator.getLocalPathForWrite(name, 8 << 20, conf)));
        return "";
      case "variables":
        return System.getenv("JAVA_HOME")
            + " "
            + System.getenv("PATH")
            + " "
            + System.getenv("BASH_ENV");
      case "dirs":
        return System.getenv("LOCAL_DIRS") + "," + System.getenv("LOCAL_USER_DIRS");
      case "finish":
        for (Map.Entry<String, Integer> file : written.entrySet()) {
          check(file.getKey(), file.getValue());
        }
        return "";
      default:
        return "";
    }
  }

  private static String loadHadoopOutOfTheAgentsSight() throws IOException {
    URL jar = LocalDirAllocator.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader isolated = new URLClassLoader(new URL[] {jar}, null)) {
      return isolated.loadClass(LocalDirAllocator.class.getName()).getName();
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  private String find(String name) {
    try {
      return allocator.getLocalPathToRead(name, conf).toString();
    } catch (IOException e) {
      return e.getMessage();
    }
  }

  private String tryOne(String name) {
    try {
      org.apache.hadoop.fs.Path file = write(name, 1);
      String where = fs.pathToFile(file).getCanonicalPath();
      fs.delete(file, false);
      return where;
    } catch (IOException | FSError e) {
      return "failed";
    }
  }

  private org.apache.hadoop.fs.Path write(String name, int megabytes) throws IOException {
    org.apache.hadoop.fs.Path file = allocator.getLocalPathForWrite(name, 1 << 20, conf);
    try (OutputStream out = fs.create(file)) {
      for (int chunk = 0; chunk < 10 * megabytes; chunk++) {
        out.write(AllocatorJob.chunk(chunk));
      }
    }
    return file;
  }

  private void check(String name, int megabytes) throws IOException {
    try (DataInputStream in = fs.open(allocator.getLocalPathToRead(name, conf))) {
      byte[] read = new byte[AllocatorJob.CHUNK_BYTES];
      for (int chunk = 0; chunk < 10 * megabytes; chunk++) {
        in.readFully(read);
        if (!Arrays.equals(read, AllocatorJob.chunk(chunk))) {
          throw new IOException(name + " has changed");
        }
      }
    }
  }
}
