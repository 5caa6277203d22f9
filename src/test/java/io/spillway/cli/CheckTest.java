package io.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.spillway.settings.Setting;
import io.spillway.testing.Cluster;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class CheckTest {
  private final StringWriter printed = new StringWriter();

  @TempDir Path home;

  @Test
  void passesTheShippedFragmentOnceItsDirIsALocalDir() throws IOException {
    assertThat(check("/mnt/nvme0/yarn,/d1", false)).isZero();
  }

  @Test
  void findsADriveThatIsNotMounted() throws IOException {
    assumeTrue(Files.notExists(Paths.get("/mnt/nvme0")));

    assertThat(check("/mnt/nvme0/yarn,/d1", true)).isOne();
    assertThat(printed.toString()).contains("is not on a drive of its own");
  }

  @Test
  void findsAFlashDirThatIsNoLocalDir() throws IOException {
    assertThat(check("/d1", false)).isOne();
    assertThat(printed.toString())
        .contains("/mnt/nvme0/yarn is not in yarn.nodemanager.local-dirs");
  }

  @Test
  void listsEveryProblemAndTheLinesThatKeepWhatIsThere() throws IOException {
    Path site =
        site(
            "yarn.nodemanager.aux-services=mapreduce_shuffle, ${shuffle}",
            "shuffle=spark_shuffle",
            "yarn.nodemanager.container-state-transition-listener.classes=com.example.Audit",
            "yarn.nodemanager.local-dirs=/d1,/d2",
            "yarn.nodemanager.spillway.flash-dirs=/f1,/f2",
            "yarn.nodemanager.spillway.drain-dirs=/d1",
            "yarn.nodemanager.spillway.ceiling=120%",
            "yarn.nodemanager.spillway.write-budget=lots",
            "yarn.nodemanager.spillway.celing=80%");

    assertThat(run("check", "--json", "--site", site.toString())).isOne();

    JsonNode found = new ObjectMapper().readTree(printed.toString());
    assertThat(found.get("problems")).hasSize(9);
    assertThat(found.at("/linesToSet/yarn.nodemanager.aux-services").asText())
        .isEqualTo("mapreduce_shuffle,${shuffle},spillway");
    assertThat(
            found
                .at("/linesToSet/yarn.nodemanager.container-state-transition-listener.classes")
                .asText())
        .isEqualTo("com.example.Audit,io.spillway.SpillwayListener");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"yarn.resourcemanager.hostname=rm", "yarn.nodemanager.remote-app-log-dir=/logs"})
  void aClientsFileIsCalledThatAndGetsNoAdvice(String setting) throws IOException {
    assertThat(run("check", "--json", "--site", site(setting).toString())).isOne();

    JsonNode found = new ObjectMapper().readTree(printed.toString());
    assertThat(found.get("problems")).hasSize(1);
    assertThat(found.at("/problems/0").asText()).contains("site.xml is not a NodeManager's file");
    assertThat(found.get("linesToSet")).isEmpty();
  }

  @Test
  void neverAdvisesSpillwayAsTheOnlyService() throws IOException {
    assertThat(run("check", "--site", site("yarn.nodemanager.local-dirs=/d1").toString())).isOne();

    assertThat(printed.toString())
        .contains(
            "together with every service that the node runs",
            "<value>io.spillway.SpillwayService</value>")
        .doesNotContain("<name>yarn.nodemanager.aux-services</name>");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16"})
  void readsAFileWithAByteOrderMarkAndWindowsLineEnds(String encoding) throws IOException {
    String xml =
        new String(Files.readAllBytes(Paths.get("conf/yarn-site.xml")), UTF_8)
            .replace("UTF-8", encoding)
            .replace("\n", "\r\n");
    Path site =
        Files.write(
            home.resolve("site.xml"),
            ((encoding.equals("UTF-8") ? "\ufeff" : "") + xml).getBytes(encoding));

    run("check", "--site", site.toString());

    assertThat(printed.toString()).contains("/mnt/nvme0/yarn is not in", "1 problem(s) found");
  }

  @Test
  void namesAFileThatIsMissingAndWhereOneIsBroken() throws IOException {
    Path broken =
        Files.write(
            home.resolve("broken.xml"),
            "<configuration>\n<property></configuration>".getBytes(UTF_8));

    assertThat(run("check", "--site", "absent.xml")).isOne();
    assertThat(run("check", "--site", broken.toString())).isOne();

    assertThat(printed.toString()).contains("absent.xml does not exist", "broken.xml", "[2,");
  }

  private int check(String localDirs, boolean requireMount) throws IOException {
    Configuration conf = new Configuration(false);
    conf.addResource(new FileInputStream("conf/yarn-site.xml"));
    conf.set(YarnConfiguration.NM_LOCAL_DIRS, localDirs);
    conf.setBoolean(Setting.REQUIRE_MOUNT.key, requireMount);
    return run("check", "--site", write(conf).toString());
  }

  private Path site(String... settings) throws IOException {
    Configuration conf = new Configuration(false);
    Cluster.set(conf, settings);
    return write(conf);
  }

  private Path write(Configuration conf) throws IOException {
    Path site = home.resolve("site.xml");
    try (OutputStream out = Files.newOutputStream(site)) {
      conf.writeXml(out);
    }
    return site;
  }

  private int run(String... arguments) {
    return Main.commandLine().setOut(new PrintWriter(printed, true)).execute(arguments);
  }
}
