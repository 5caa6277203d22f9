package io.spillway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.jobs.PuppetTask;
import io.spillway.volume.WholeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;

/** The test's end of a container that runs {@link PuppetTask}. */
public final class Puppet {
  public final ContainerLaunchContext launch;
  private final RawApp app;
  public final Path dir;
  private Container container;

  public Puppet(RawApp app, Path home, String classpath) throws IOException {
    this(app, home, classpath, System.getProperty("java.home"));
  }

  public Puppet(RawApp app, Path home, String classpath, String javaHome) throws IOException {
    this.app = app;
    dir = Files.createTempDirectory(home, "puppet");
    Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxrwxrwx"));
    String command =
        String.join(
            " ",
            javaHome + "/bin/java -Xmx64m -XX:+UseSerialGC -XX:TieredStopAtLevel=1",
            PuppetTask.class.getName(),
            dir.toString(),
            "2>" + dir.resolve("stderr"));
    Map<String, String> environment = new HashMap<>();
    environment.put("CLASSPATH", classpath);

    launch =
        ContainerLaunchContext.newInstance(
            null, environment, Arrays.asList(command), null, null, null);
  }

  public Puppet start() throws Exception {
    container = app.start(launch);
    return this;
  }

  public ContainerId id() {
    return container.getId();
  }

  /** Has it write a spill of one megabyte, and returns where the bytes are. */
  public Path write() throws Exception {
    return write(1).toRealPath();
  }

  /** Has it write a spill that it says is one megabyte, and returns the name that it got. */
  public Path write(int megabytes) throws Exception {
    return Paths.get(order("write " + megabytes));
  }

  /** Has it write and delete spills until one lands under this dir. */
  public void awaitWritesUnder(Path parent) throws Exception {
    Processes.await(
        "a file under " + parent,
        () -> {
          Thread.sleep(100);
          return Paths.get(order("try")).startsWith(parent);
        });
  }

  /** Has it read back all that it wrote, and exit. Returns its exit code. */
  public int finish() throws Exception {
    order("finish");
    return awaitExit();
  }

  public int awaitExit() throws Exception {
    return app.awaitExit(container);
  }

  public String order(String order) throws Exception {
    Path answer = dir.resolve(PuppetTask.ANSWER);
    WholeFile.write(dir.resolve(PuppetTask.ORDER), order.getBytes(UTF_8), "rw-r--r--");
    Processes.await(
        "an answer to " + order,
        () -> {
          if (app.hasEnded(container) && Files.notExists(answer)) {
            Path stderr = dir.resolve("stderr");
            throw new AssertionError(
                "The container ended: "
                    + (Files.exists(stderr) ? Files.readAllLines(stderr) : "it never ran"));
          }
          return Files.exists(answer);
        });
    String text = new String(Files.readAllBytes(answer), UTF_8);
    Files.delete(answer);
    return text;
  }
}
