package io.spillway.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.spillway.protocol.Message;
import io.spillway.testing.EngineJars;
import io.spillway.testing.Processes;
import io.spillway.testing.RawClient;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs Jazzer on {@link RequestFuzzer}: briefly and seeded, or for -Dspillway.fuzz.seconds. */
@Tag("slow")
final class FuzzIT {
  /** Jazzer reads every class on its classpath into the heap that is being limited. */
  private static final Pattern NEEDED =
      Pattern.compile(
          "/target/|/hadoop-(common|yarn-api|yarn-common|yarn-server-nodemanager)-[0-9.]+jar|guava|assertj|slf4j|reload4j|woodstox|stax2|commons-(lang3|collections)");

  @Test
  void noRequestBreaksTheServiceWithin256MegabytesAnd10Seconds(@TempDir Path home)
      throws Exception {
    Path corpus = Files.createDirectory(home.resolve("corpus"));
    ByteArrayOutputStream conversation = new ByteArrayOutputStream();
    conversation.write(3);
    for (Message.Verb verb : Message.Verb.values()) {
      conversation.write(RawClient.frame(verb, 0, 1, 1 << 20));
    }
    Files.write(corpus.resolve("frames"), conversation.toByteArray());
    Files.write(
        corpus.resolve("command"),
        "exec A=\"1\" $JAVA_HOME/bin/java attempt_1_1_m_1_1".getBytes(UTF_8));
    String classpath =
        Splitter.on(':')
            .splitToStream(System.getProperty("java.class.path"))
            .filter(NEEDED.asPredicate())
            .collect(joining(":"));
    Integer seconds = Integer.getInteger("spillway.fuzz.seconds");

    String printed =
        Processes.run(
            System.getProperty("java.home") + "/bin/java",
            "-Xmx256m",
            "-cp",
            EngineJars.jazzer() + "/*:" + classpath,
            "com.code_intelligence.jazzer.Jazzer",
            "--target_class=" + RequestFuzzer.class.getName(),
            "--target_args=" + home,
            "--instrumentation_includes=io.spillway.endpoint.**:io.spillway.protocol.**:io.spillway.placement.**:io.spillway.nodemanager.**",
            "--custom_hook_includes=io.spillway.protocol.**",
            "--reproducer_path=target",
            "-artifact_prefix=target/",
            "-timeout=10",
            "-max_len=4096",
            seconds == null ? "-seed=1" : "-seed=0",
            seconds == null ? "-runs=20000" : "-max_total_time=" + seconds,
            corpus);

    assertThat(printed).containsPattern("Done \\d+ runs");
    System.out.println(printed.substring(printed.lastIndexOf("\n#")));
  }
}
