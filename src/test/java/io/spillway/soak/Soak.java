package io.spillway.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import io.spillway.testing.Cluster;
import io.spillway.testing.FileWatch;
import io.spillway.testing.NodeProcess;
import io.spillway.testing.Processes;
import io.spillway.testing.SmallDrive;
import io.spillway.testing.Undo;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Runs mixed jobs on a NodeManager daemon under random faults, then looks for what is left over.
 */
@Command(
    name = "bin/soak",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    description =
        "Runs MapReduce, Tez and Spark under random faults. It takes root, and exits with 1 on any problem.")
public final class Soak implements Callable<Integer> {
  static final String FULL = "No space left on device";

  /** As Hadoop or Spark starts a line. */
  private static final Pattern LOG_TIME =
      Pattern.compile("(?:20)?(\\d\\d[-/]\\d\\d[-/]\\d\\d [\\d:]{8})");

  @Option(names = "--minutes", description = "How long faults go on.")
  int minutes = 30;

  @Option(names = "--seed", description = "Decides the order and the length of the faults.")
  long seed = 1;

  public static void main(String[] arguments) {
    int code = 1;
    try {
      code = new CommandLine(new Soak()).execute(arguments);
    } catch (AssertionError e) {
      System.err.println(Throwables.getStackTraceAsString(e));
    }
    System.exit(code);
  }

  @Override
  public Integer call() throws Exception {
    PrintStream out = Processes.takeStandardOutput();
    try (Undo undo = Undo.atExit()) {
      Path home = Files.createTempDirectory(Paths.get("target").toAbsolutePath(), "soak");
      SmallDrive drive = undo.closing(new SmallDrive(home, 96));
      Cluster cluster = undo.closing(new Cluster(home));
      NodeProcess node =
          undo.closing(new NodeProcess(cluster.nodeSettings(drive.root.resolve("yarn"))));
      node.settings.setInt(YarnConfiguration.NM_PMEM_MB, 4096);
      node.settings.setLong(
          YarnConfiguration.NM_LOG_RETAIN_SECONDS, MINUTES.toSeconds(minutes + 60L));
      // Root could write through a work dir's link into a localized file that is read-only to
      // others.
      Collections.addAll(node.launcher, "setpriv", "--bounding-set=-dac_override");
      node.start();
      Faults faults = new Faults(drive, node, seed, out);
      Jobs jobs = new Jobs(cluster, faults, out);
      jobs.runUntil(System.nanoTime());
      node.awaitEmptyDisks();
      Map<String, Long> before = holdings(node);

      long deadline = System.nanoTime() + MINUTES.toNanos(minutes);
      CompletableFuture<Void> running =
          CompletableFuture.runAsync(
              () -> jobs.runUntil(deadline), task -> new Thread(task).start());
      faults.strikeUntil(deadline);
      running.join();

      node.awaitEmptyDisks();
      Map<String, Long> after = holdings(node);
      out.printf(
          "Faults: %s%nJobs that were right: %s; tasks retried: %s%n",
          faults.struck, jobs.finished, jobs.retriedTasks);
      out.printf("YARN left a lost or hung drive within %d ms%n", faults.slowestNoticeMillis);
      out.printf("Before: %s%nAfter:  %s%nThe node's dirs are in %s%n", before, after, node.home);
      List<String> problems = new ArrayList<>(jobs.problems);
      before.forEach((name, count) -> {
        if (!name.startsWith("all ") && after.get(name) > count) {
          problems.add("left over: " + name);
        }
      });
      for (Path log : FileWatch.filesUnder(node.home.resolve("logs")).keySet()) {
        findFullDisks(log, faults, problems);
      }
      findFullDisks(node.log, faults, problems);
      node.stop();
      out.println(problems.isEmpty() ? "No problem found." : String.join("\n", problems));
      return problems.isEmpty() ? 0 : 1;
    }
  }

  /** A log may mention a full disk only while a tenant has left the drive nothing. */
  private static void findFullDisks(Path log, Faults faults, List<String> problems)
      throws IOException {
    long millis = Files.getLastModifiedTime(log).toMillis();
    for (String line : Files.readAllLines(log, ISO_8859_1)) {
      Matcher time = LOG_TIME.matcher(line);
      if (time.lookingAt()) {
        millis = Timestamp.valueOf("20" + time.group(1).replace('/', '-')).getTime();
      }
      if (line.contains(FULL) && !faults.exhausted.contains(millis)) {
        problems.add(log + " has " + line);
      }
    }
  }

  /** What an idle node holds. YARN's own pools come and go, so the totals are only shown. */
  private static Map<String, Long> holdings(NodeProcess node) throws Exception {
    Thread.sleep(15_000);
    String proc = "/proc/" + node.pid();
    String descriptors = Processes.run("bash", "-c", "readlink " + proc + "/fd/* || true");
    String threads = Processes.run("bash", "-c", "cat " + proc + "/task/*/comm || true");
    Map<String, Long> holdings = new LinkedHashMap<>();
    holdings.put(
        "promised bytes",
        node.figures().entrySet().stream()
            .filter(figure -> figure.getKey().startsWith("VolumeReservedBytes"))
            .mapToLong(Map.Entry::getValue)
            .sum());
    holdings.put("Spillway's busy threads", busyThreads(node));
    holdings.put("descriptors in local dirs", linesWith(descriptors, "/usercache/"));
    holdings.put("sockets", linesWith(descriptors, "socket:"));
    holdings.put("all threads", linesWith(threads, ""));
    holdings.put("all descriptors", linesWith(descriptors, ""));
    return holdings;
  }

  /** Those that wait in a pool for work are left out, since the pool grows and shrinks. */
  private static long busyThreads(NodeProcess node) throws Exception {
    String dump = Processes.run(System.getProperty("java.home") + "/bin/jstack", node.pid());
    return Splitter.on("\n\n")
        .splitToStream(dump)
        .filter(thread -> thread.startsWith("\"spillway") && !thread.contains(".getTask("))
        .count();
  }

  private static long linesWith(String text, String part) {
    return Splitter.on('\n').splitToStream(text).filter(line -> line.contains(part)).count();
  }
}
