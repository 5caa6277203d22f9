package io.spillway.nodemanager.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Lists;
import com.google.common.io.ByteStreams;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real JVMs, with options that are harmless on stock YARN and that end a JVM that has an agent. */
@Timeout(180)
final class LauncherIT {
  private static final String LOADER = "-Djava.system.class.loader=" + PlainLoader.class.getName();

  @TempDir Path home;
  private LocalService service;

  /** A system class loader to which the JVM cannot add an agent's jar. */
  public static final class PlainLoader extends ClassLoader {
    public PlainLoader(ClassLoader parent) {
      super(parent);
    }
  }

  /** Says whether it has an agent, and ends with a code of its own. */
  public static final class Job {
    private Job() {}

    public static void main(String[] arguments) {
      boolean agent =
          ManagementFactory.getRuntimeMXBean().getInputArguments().toString().contains("javaagent");
      System.out.println("ran " + Arrays.toString(arguments) + (agent ? " with" : " without"));
      System.exit(7);
    }
  }

  @BeforeEach
  void start() throws IOException {
    service = new LocalService(home, home, 1, "100m");
  }

  @AfterEach
  void stop() throws IOException {
    service.close();
  }

  @ParameterizedTest
  @MethodSource("io.spillway.testing.Processes#javaHomes")
  void anOptionThatIsNotKnownToBeHarmlessCostsATrialAndNotTheAgent(String javaHome)
      throws Exception {
    assertThat(run(job(javaHome, "-XX:CICompilerCount=2"))).isEqualTo("ran [a b, ] with\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "command",
        "JAVA_TOOL_OPTIONS",
        "JDK_JAVA_OPTIONS",
        "_JAVA_OPTIONS",
        "@",
        "-XX:VMOptionsFile=",
        "script"
      })
  void aJvmStartsHoweverTheOptionReachesIt(String way) throws Exception {
    String javaHome = System.getProperty("java.home");
    ProcessBuilder job;
    if (way.equals("command")) {
      job = job(javaHome, LOADER);
    } else if (way.endsWith("_OPTIONS")) {
      job = job(javaHome, "-Da=b");
      job.environment().put(way, LOADER);
    } else if (way.equals("script")) {
      Path java = Files.createDirectories(home.resolve("wrapper/bin")).resolve("java");
      Files.createSymbolicLink(home.resolve("wrapper/lib"), Paths.get(javaHome, "lib"));
      Files.write(java, Arrays.asList("#!/bin/sh", javaHome + "/bin/java '" + LOADER + "' \"$@\""));
      assertThat(java.toFile().setExecutable(true)).isTrue();
      job = job(home + "/wrapper", "-Da=b");
    } else {
      job = job(javaHome, way + Files.write(home.resolve("options"), Arrays.asList(LOADER)));
    }

    // Java 25 warns of such a loader, on stock too.
    assertThat(run(job).replaceFirst("^\\S+\\[cds\\] Archived non-system.*\n", ""))
        .isEqualTo("ran [a b, ] without\n");
    assertThat(Paths.get(job.environment().get("LOG_DIRS"), "spillway.log"))
        .content()
        .contains("runs without the agent", "appendToClassPathForInstrumentation");
  }

  @ParameterizedTest
  @CsvSource({
    "17, -XX:ArchiveClassesAtExit=classes.jsa",
    "17, --limit-modules=java.management",
    "25, -XX:ArchiveClassesAtExit=classes.jsa",
    "25, -XX:+AutoCreateSharedArchive -XX:SharedArchiveFile=classes.jsa",
    "25, -XX:AOTMode=on"
  })
  void soDoesOneThatArchivesItsClassesOrLacksModules(int java, String options) throws Exception {
    assumeTrue(Processes.findJavaHome(java).isPresent(), "Java " + java + " is not installed");

    assertThat(run(job(Processes.javaHome(java), options.split(" ", -1))))
        .containsOnlyOnce("ran [a b, ]");
  }

  private ProcessBuilder job(String javaHome, String... options) throws Exception {
    // An archive takes only classes from jars.
    Path jar = home.resolve("job.jar");
    String tool = System.getProperty("java.home") + "/bin/jar";
    Processes.run(tool, "cf", jar, "-C", "target/test-classes", "io/spillway/nodemanager/launch");
    List<String> words = Lists.newArrayList(options);
    Collections.addAll(words, Job.class.getName(), "a b", "");
    return service.container(javaHome, true, jar.toString(), words.toArray(new String[0]));
  }

  private String run(ProcessBuilder job) throws Exception {
    Path errors = home.resolve("stderr");
    Process process = job.redirectError(errors.toFile()).start();
    String out = new String(ByteStreams.toByteArray(process.getInputStream()), UTF_8);
    assertThat(process.waitFor()).as(out + Files.readAllLines(errors)).isEqualTo(7);
    return out;
  }
}
