package io.spillway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.io.ByteStreams;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;

/** Runs programs and waits for things. */
public final class Processes {
  /** For JVMs that start often or load much, and whose hooks are verified in others. */
  public static final String UNVERIFIED =
      "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

  private Processes() {}

  /** Runs a command that must succeed, and returns what it printed. */
  public static String run(Object... command) throws IOException, InterruptedException {
    List<String> words = Arrays.stream(command).map(String::valueOf).collect(toList());
    Process process = new ProcessBuilder(words).redirectErrorStream(true).start();
    String output = new String(ByteStreams.toByteArray(process.getInputStream()), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(words + " failed: " + output);
    }
    return output.trim();
  }

  /** Returns the standard output, and keeps Hadoop's examples from printing on it from now on. */
  public static PrintStream takeStandardOutput() {
    PrintStream out = System.out;
    System.setOut(new PrintStream(ByteStreams.nullOutputStream()));
    return out;
  }

  public static void await(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + SECONDS.toNanos(Long.getLong("spillway.patience", 120));
    while (!condition.call()) {
      if (System.nanoTime() > deadline) {
        throw new AssertionError("Gave up waiting for " + what);
      }
      Thread.sleep(20);
    }
  }

  /**
   * The test classpath without Spark and Flink, as a job would have it. Spillway's jar is on it, as
   * it is on the default yarn.application.classpath.
   */
  public static String jobClasspath() {
    return Splitter.on(':')
        .splitToStream(System.getProperty("java.class.path"))
        .filter(entry -> !entry.matches(".*(/classes|/spark-[^/]*|/scala-[^/]*|/flink-[^/]*)"))
        .filter(entry -> !entry.matches(".*/(jqwik|junit|mockito|byte-buddy|archunit|assertj).*"))
        .map(entry -> new File(entry).getAbsolutePath())
        .collect(joining(":"));
  }

  /** Packs the test classes as a job's jar. */
  public static Path jobJar(Path dir) throws IOException, InterruptedException {
    Path jar = dir.resolve("job.jar");
    run(System.getProperty("java.home") + "/bin/jar", "cf", jar, "-C", "target/test-classes", "io");
    return jar;
  }

  /** {@link #jobClasspath} without Spillway. */
  public static String hadoopClasspath() {
    return jobClasspath().replaceAll("[^:]*/spillway\\.jar:", "");
  }

  /** This JVM's home, and those in SPILLWAY_TEST_JAVA_HOMES, which colons separate. */
  public static List<String> javaHomes() {
    Set<String> homes = new LinkedHashSet<>();
    homes.add(System.getProperty("java.home"));
    String more = Strings.nullToEmpty(System.getenv("SPILLWAY_TEST_JAVA_HOMES"));
    homes.addAll(Splitter.on(':').omitEmptyStrings().splitToList(more));
    return new ArrayList<>(homes);
  }

  /** The home of this version of Java, from {@link #javaHomes}. */
  public static String javaHome(int version) throws IOException, InterruptedException {
    Optional<String> home = findJavaHome(version);
    assumeAvailable(home.isPresent(), "SPILLWAY_TEST_JAVA_HOMES has no Java " + version);
    return home.get();
  }

  public static Optional<String> findJavaHome(int version)
      throws IOException, InterruptedException {
    String pattern = "(?s).*version \"(1\\.)?" + version + "[.\"].*";
    for (String home : javaHomes()) {
      if (run(home + "/bin/java", "-version").matches(pattern)) {
        return Optional.of(home);
      }
    }
    return Optional.empty();
  }

  /** Skips the test for want of something, which in CI is a failure. */
  public static void assumeAvailable(boolean available, String want) {
    assertThat(available || System.getenv("CI") == null).as(want).isTrue();
    assumeTrue(available, want);
  }

  public static void assumeInstalled(String program) throws Exception {
    assumeAvailable(
        new ProcessBuilder("sh", "-c", "command -v " + program).start().waitFor() == 0,
        program + " is not installed");
  }

  public static String get(String url) throws IOException {
    try (InputStream in = URI.create(url).toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return new String(ByteStreams.toByteArray(in), UTF_8);
    }
  }

  /** Options that Hadoop and Spark need on a new Java, and that keep a short run short. */
  public static List<String> jvmOptions() {
    List<String> options =
        Lists.newArrayList(
            "-XX:+IgnoreUnrecognizedVMOptions",
            "--enable-native-access=ALL-UNNAMED",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1");
    for (String name :
        "java.lang java.lang.invoke java.nio java.net java.util sun.nio.ch".split(" ", -1)) {
      options.add("--add-opens=java.base/" + name + "=ALL-UNNAMED");
    }
    return options;
  }
}
