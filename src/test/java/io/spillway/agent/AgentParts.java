package io.spillway.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.spillway.agent.client.Diagnostics;
import io.spillway.agent.engine.Engine;
import io.spillway.agent.engine.hadoop.HadoopHooks;
import io.spillway.agent.engine.spark.SparkHooks;
import io.spillway.protocol.Ticket;
import io.spillway.testing.LocalService;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.Map;

/** An agent in this JVM, which is called as the engines' hooked classes would call it. */
public final class AgentParts {
  public final ContainerAgent agent;
  public final List<Engine> engines;
  public final Path logDir;
  private final LocalService service;

  public AgentParts(LocalService service) throws IOException {
    this(service, ImmutableMap.of());
  }

  public AgentParts(LocalService service, Map<String, String> moreVariables) throws IOException {
    this.service = service;
    Ticket ticket = service.startContainer();
    Map<String, String> environment = service.environmentOf(ticket);
    environment.putAll(moreVariables);
    logDir = Paths.get(environment.get("LOG_DIRS"));
    agent = new ContainerAgent(ticket, environment);
    engines = Engines.all(agent.placer);
  }

  /** A name on the first hard disk, in a dir that exists. */
  public File name(String path) throws IOException {
    Path name = Paths.get(service.appDirs.get(1), path);
    Files.createDirectories(name.getParent());
    return name.toFile();
  }

  public File spill(int number) throws IOException {
    return name("attempt_1_0001_m_000000_0_spill_" + number + ".out");
  }

  public FileOutputStream open(File file, boolean append) throws IOException {
    return requireNonNull(HadoopHooks.open(file, append));
  }

  public boolean delete(File file) {
    return HadoopHooks.delete(file);
  }

  /** One of Spark's names, as its block manager on this hard disk returns it. */
  public File block(int hdd, String name) throws IOException {
    Path subdir =
        Files.createDirectories(Paths.get(service.appDirs.get(hdd), "blockmgr-" + hdd, "0c"));
    return SparkHooks.blockFile(subdir.resolve(name).toFile());
  }

  public String log() throws IOException {
    return new String(Files.readAllBytes(logDir.resolve(Diagnostics.FILE)), UTF_8);
  }
}
