package io.spillway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.io.ByteStreams;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Runs the shipped jar in a JVM of its own, as {@code hadoop jar} does. */
public final class Cli {
  private Cli() {}

  public static ProcessBuilder process(Path confDir, List<String> options, Object... arguments) {
    List<String> command =
        Lists.newArrayList(System.getProperty("java.home") + "/bin/java", "-XX:+UseSerialGC");
    command.add("-Dlog4j.configuration=quiet-log4j.properties");
    command.addAll(options);
    String classpath = (confDir == null ? "" : confDir + ":") + Processes.hadoopClasspath();
    Collections.addAll(
        command, "-cp", classpath, "org.apache.hadoop.util.RunJar", "target/spillway.jar");
    Arrays.stream(arguments).map(String::valueOf).forEach(command::add);
    return new ProcessBuilder(command);
  }

  public static String run(int exitCode, Object... arguments) throws Exception {
    return run(exitCode, ImmutableList.of(), arguments);
  }

  public static String run(int exitCode, List<String> options, Object... arguments)
      throws Exception {
    return run(exitCode, process(null, options, arguments));
  }

  /** Returns its standard output, and after that its errors if it failed. */
  public static String run(int exitCode, ProcessBuilder builder) throws Exception {
    Path errors = Files.createTempFile("spillway", ".err");
    Process process = builder.redirectError(errors.toFile()).start();
    String out = new String(ByteStreams.toByteArray(process.getInputStream()), UTF_8);
    int code = process.waitFor();
    String all = out + new String(Files.readAllBytes(errors), UTF_8);
    Files.delete(errors);
    assertThat(code).as(all).isEqualTo(exitCode);
    return code == 0 ? out : all;
  }
}
