package io.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.gson.Gson;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Web servers on loopback that answer as NodeManagers do. */
public final class MockNodes implements AutoCloseable {
  private static final String FIGURES =
      "FlashUsedBytes FlashCeilingBytes FlashPeakBytes FlashAllocatedBytes SpilledBytes"
          + " ObservedBytes RescuedFiles MovedFiles HooksFailed InternalErrors SettingsRefused"
          + " VolumeDraining.1 VolumeApplications.1 VolumeUsedBytes.1 VolumeCeilingBytes.1"
          + " VolumeCapacityBytes.1 VolumeDeviceWrittenBytes.1 VolumeWriteBudgetPercent.1";

  private final List<HttpServer> servers = new ArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** One node's bean for a query, or null if it has none. */
  public interface Beans {
    Map<String, ?> answer(String query) throws Exception;
  }

  /** The attributes of an idle node with one flash dir. */
  public static Map<String, Object> attributes() {
    Map<String, Object> jmx = new ConcurrentHashMap<>();
    Splitter.on(' ').split(FIGURES).forEach(name -> jmx.put(name, 0));
    jmx.putAll(
        ImmutableMap.of(
            "tag.Version",
            "9",
            "tag.Dir.1",
            "/nvme",
            "tag.Tier.1",
            "flash",
            "tag.Health.1",
            "READY",
            "VolumeUsable.1",
            1));
    jmx.put("MostFlashHeld", ImmutableList.of());
    jmx.put("MostSpilled", ImmutableList.of());
    return jmx;
  }

  /** Runs the command line in this JVM, and returns all that it printed. */
  static String run(int exitCode, String... command) {
    StringWriter printed = new StringWriter();
    PrintWriter writer = new PrintWriter(printed, true);
    int code = Main.commandLine().setOut(writer).setErr(writer).execute(command);
    assertThat(code).as(printed.toString()).isEqualTo(exitCode);
    return printed.toString();
  }

  /** Returns the new node's host and port. */
  public String add(Beans beans) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress("localhost", 0), 0);
    servers.add(server);
    server.setExecutor(threads);
    server.createContext(
        "/jmx",
        exchange -> {
          try {
            if (exchange.getRequestMethod().equals("OPTIONS")) {
              exchange.sendResponseHeaders(200, -1);
              return;
            }
            Map<String, ?> bean = beans.answer(exchange.getRequestURI().getQuery());
            byte[] body =
                new Gson()
                    .toJson(
                        ImmutableMap.of(
                            "beans", bean == null ? ImmutableList.of() : ImmutableList.of(bean)))
                    .getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
          } catch (Exception e) {
            throw new IOException(e);
          } finally {
            exchange.close();
          }
        });
    server.start();
    return "localhost:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    threads.shutdownNow();
    servers.forEach(server -> server.stop(0));
  }
}
