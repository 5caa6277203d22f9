package io.spillway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.spillway.volume.WholeFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;

/** A NodeManager as a daemon of its own, with recovery on. Its fields apply at each start. */
public final class NodeProcess extends TestNode implements AutoCloseable {
  public final Configuration settings;
  public String hadoop = Processes.hadoopClasspath();
  public String javaHome = System.getProperty("java.home");

  /** Null for a node without Spillway's jar. */
  public Path plugin = Paths.get("target/spillway.jar").toAbsolutePath();

  /** The words before and after the java of its command. */
  public final List<String> launcher = new ArrayList<>();

  public final List<String> options = Processes.jvmOptions();
  public final Path confDir;
  public final Path log;
  private final int webPort = Ports.free();
  private Process process;

  public NodeProcess(Configuration settings) throws IOException {
    super(settings);
    this.settings = settings;
    confDir = Files.createDirectories(home.resolve("conf"));
    log = Files.createTempFile(Files.createDirectories(Paths.get("target/nodes")), "node", ".log");
    settings.set(YarnConfiguration.NM_ADDRESS, "localhost:" + Ports.free());
    settings.set(YarnConfiguration.NM_WEBAPP_ADDRESS, "localhost:" + webPort);
    settings.set(YarnConfiguration.NM_WEBAPP_HTTPS_ADDRESS, "localhost:" + webPort);
    settings.setInt("mapreduce.shuffle.port", Ports.free());
    settings.setBoolean(YarnConfiguration.NM_RECOVERY_ENABLED, true);
    settings.setBoolean(YarnConfiguration.NM_RECOVERY_SUPERVISED, true);
    settings.set(YarnConfiguration.NM_RECOVERY_DIR, home.resolve("recovery").toString());
  }

  public NodeProcess start() throws Exception {
    writeSettings();
    Files.copy(
        Paths.get("src/test/resources/console-log4j.properties"),
        confDir.resolve("log4j.properties"),
        StandardCopyOption.REPLACE_EXISTING);
    Files.copy(
        Paths.get("src/test/resources/hadoop-metrics2.properties"),
        confDir.resolve("hadoop-metrics2.properties"),
        StandardCopyOption.REPLACE_EXISTING);
    List<String> command = new ArrayList<>(launcher);
    Collections.addAll(command, javaHome + "/bin/java", "-Xmx400m");
    command.addAll(options);
    command.addAll(Splitter.on(' ').splitToList(Processes.UNVERIFIED));
    String classpath = confDir + ":" + hadoop + (plugin == null ? "" : ":" + plugin);
    Collections.addAll(command, "-cp", classpath, NodeManager.class.getName());
    ProcessBuilder builder = new ProcessBuilder(command).directory(home.toFile());
    builder.environment().put("HADOOP_HOME", home.toString());
    int registrations = registrations();
    process =
        builder
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
    Processes.await(
        "the node to register: see " + log,
        () -> {
          assertThat(process.isAlive()).as("the node is running: see " + log).isTrue();
          Thread.sleep(200);
          return registrations() > registrations;
        });
    return this;
  }

  /** Writes what differs from the defaults, which another version of Hadoop has its own of. */
  public void writeSettings() throws IOException {
    Configuration defaults = new YarnConfiguration();
    Map<String, String> fileByPrefix =
        ImmutableMap.of("yarn", "yarn", "mapreduce", "mapred", "dfs", "hdfs");
    Map<String, Configuration> files = new TreeMap<>();
    settings.forEach(entry -> {
      // The daemons in this JVM note their RPC classes in the settings that they share.
      if (!entry.getValue().equals(defaults.getRaw(entry.getKey()))
          && !entry.getKey().startsWith("rpc.engine.")) {
        String file = fileByPrefix.getOrDefault(entry.getKey().replaceFirst("\\..*", ""), "core");
        files
            .computeIfAbsent(file, unused -> new Configuration(false))
            .set(entry.getKey(), entry.getValue());
      }
    });
    for (Map.Entry<String, Configuration> file : files.entrySet()) {
      write(file.getValue(), file.getKey() + "-site.xml");
    }
  }

  public void kill() throws InterruptedException {
    process.destroyForcibly().waitFor();
  }

  public void stop() throws InterruptedException {
    process.destroy();
    process.waitFor();
  }

  /** Sends a signal such as STOP or CONT. */
  public void signal(String name) throws Exception {
    Processes.run("bash", "-c", "kill -" + name + " " + pid());
  }

  public long pid() throws ReflectiveOperationException {
    return (Long) Process.class.getMethod("pid").invoke(process);
  }

  public String log() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  /** Checks that Spillway has had no failure of its own, and shows the start of any trace. */
  public void assertNoInternalErrors() throws Exception {
    Map<String, Long> figures = figures();
    String traces =
        Processes.run(
            "sh", "-c", "grep -A12 -e 'Spillway could not' -e '^Caused by' \"$0\" || true", log);
    assertThat(figures.get("InternalErrors")).as("InternalErrors:%n%s", traces).isZero();
  }

  @Override
  public int webPort() {
    return webPort;
  }

  @Override
  Map<String, Object> attributes() throws IOException {
    ObjectMapper json = new ObjectMapper();
    return json.convertValue(
        json.readTree(get("/jmx?qry=Hadoop:service=NodeManager,name=Spillway")).at("/beans/0"),
        new TypeReference<Map<String, Object>>() {});
  }

  /** Also ends its containers, which recovery lets outlive it. */
  @Override
  public void close() throws IOException {
    if (process != null) {
      process.destroyForcibly();
    }
    for (Path dir : localDirs) {
      for (Path file : FileWatch.filesUnder(dir.resolve("nmPrivate")).keySet()) {
        if (file.toString().endsWith(".pid")) {
          // The id may have passed to another process, which would not name this container.
          String script =
              "pid=$(<\"$0\"); grep -qsF \"$1\" /proc/$pid/environ && kill -KILL -- -$pid";
          new ProcessBuilder(
                  "bash", "-c", script, file.toString(), file.getParent().getFileName().toString())
              .start();
        }
      }
    }
  }

  private int registrations() throws IOException {
    return Splitter.on("Registered with ResourceManager").splitToList(log()).size();
  }

  public void write(Configuration conf, String name) throws IOException {
    ByteArrayOutputStream xml = new ByteArrayOutputStream();
    conf.writeXml(xml);
    WholeFile.write(confDir.resolve(name), xml.toByteArray(), "rw-r--r--");
  }
}
