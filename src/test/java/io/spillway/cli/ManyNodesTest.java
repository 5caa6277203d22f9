package io.spillway.cli;

import static io.spillway.cli.MockNodes.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import io.spillway.history.HistoryFile;
import io.spillway.metrics.Lookups;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.SynchronousQueue;
import javax.management.AttributeNotFoundException;
import javax.management.MBeanException;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
final class ManyNodesTest {
  private static final String APP = "application_1_0001";

  private final MockNodes nodes = new MockNodes();

  @TempDir Path home;

  @AfterEach
  void stop() {
    nodes.close();
  }

  @Test
  void statusSumsApplicationsAndUsersAndNamesTheNodesThatGaveNoFigures() throws IOException {
    String worst =
        nodeWith(700, application(APP, "ann", 5), application("application_1_0002", "ann", 1));
    String other =
        nodeWith(
            300, application(APP, "ann", 2), application("application_1_0003", "\033[2Jbob", 4));
    String bare = nodes.add(query -> null);
    String hung = nodes.add(query -> new SynchronousQueue<Map<String, ?>>().take());
    Path list =
        Files.write(
            home.resolve("nodes"),
            Arrays.asList(worst, other + "\r", "", "# spares", bare, hung, worst));

    JsonNode fleet =
        new ObjectMapper().readTree(run(3, "status", "@" + list, "--timeout", "3", "--json"));

    assertThat(fleet.at("/spilledBytes").asLong()).isEqualTo(1000);
    assertThat(fleet.at("/worstNodes").findValuesAsText("node"))
        .containsExactly("http://" + worst, "http://" + other);
    assertThat(fleet.at("/heaviestApplications").findValuesAsText("flashHeldBytes"))
        .containsExactly("7", "4", "1");
    assertThat(fleet.at("/heaviestUsers").findValuesAsText("flashHeldBytes"))
        .containsExactly("8", "4");
    assertThat(fleet.at("/nodes/withoutSpillway/0").asText()).endsWith(bare);
    assertThat(fleet.at("/nodes/unanswered").fieldNames())
        .toIterable()
        .containsExactly("http://" + hung);
    assertThat(run(0, "status", worst, other))
        .contains("on 2 node(s)", "?[2Jbob")
        .doesNotContain("\033");
  }

  @Test
  void anApplicationThatNoNodeKnowsIsNotShownAsHavingWrittenNothing() throws IOException {
    String node = serving(new Lookups(id -> null, () -> home));

    assertThat(run(3, "status", node, "--app", APP)).contains("No node that answered knows " + APP);
    assertThat(run(2, "status", node, "--app", "job_1_0001")).contains("--app takes an id");
  }

  @Test
  void anApplicationsFlashIsSummedOverNodesWithAndWithoutHardDisks() {
    ApplicationView app = new ApplicationView(APP);
    for (String reason : Arrays.asList("FLASH_HAS_ROOM", "ONLY_FLASH")) {
      Lookups.Found found = new Lookups.Found();
      found.writtenBytes.put(reason, 2_000_000L);
      app.add(reason, found);
    }

    assertThat(app.lines().get(0)).contains("on 2 node(s), wrote 4 MB on flash");
  }

  @Test
  void aHistoryIsCopiedWholeAndThenOnlyAsItGrows() throws Exception {
    Path history = Files.createDirectory(home.resolve("history"));
    byte[] bytes = new byte[5 * Lookups.PIECE_BYTES + 7];
    new Random(1).nextBytes(bytes);
    Path file =
        Files.write(
            history.resolve("day" + HistoryFile.SUFFIX), Arrays.copyOf(bytes, bytes.length - 100));
    List<String> questions = new CopyOnWriteArrayList<>();
    Lookups lookups = new Lookups(id -> null, () -> history);
    NodeWeb web = new NodeWeb(new Configuration(), 10_000);
    NodeWeb.Visit node =
        web.visit(
            web.addressOf(
                nodes.add(query -> {
                  questions.add(query);
                  return answer(lookups, query);
                })));
    HistoryCopy.update(node, home);
    Files.write(file, bytes);
    questions.clear();

    assertThat(HistoryCopy.update(node, home).resolve(file.getFileName())).hasBinaryContent(bytes);
    assertThat(questions).hasSize(3);
  }

  @Test
  void neitherEndLetsAHistorysNameLeaveItsDir() throws Exception {
    String name = "../secret" + HistoryFile.SUFFIX;
    Path history = Files.createDirectory(home.resolve("history"));
    Files.createSymbolicLink(
        history.resolve("link" + HistoryFile.SUFFIX),
        Files.write(history.resolve(name), new byte[1]));
    Lookups lookups = new Lookups(id -> null, () -> history);
    String liar = nodes.add(query -> ImmutableMap.of(Lookups.HISTORY, "{\"" + name + "\": 5}"));

    assertThatThrownBy(() -> lookups.getAttribute("history/" + name + "/0"))
        .isInstanceOf(AttributeNotFoundException.class);
    assertThatThrownBy(() -> lookups.getAttribute("history/link" + HistoryFile.SUFFIX + "/0"))
        .isInstanceOf(MBeanException.class);
    assertThat(run(1, "report", "--collect", home + "/copies", "--node", liar))
        .contains("is not a history of Spillway's");
  }

  private String serving(Lookups lookups) throws IOException {
    return nodes.add(query -> answer(lookups, query));
  }

  private static Map<String, ?> answer(Lookups lookups, String query) throws Exception {
    String question = query.substring(query.indexOf("::") + 2);
    return ImmutableMap.of(question, lookups.getAttribute(question));
  }

  private String nodeWith(long spilledBytes, Object... applications) throws IOException {
    Map<String, Object> jmx = MockNodes.attributes();
    jmx.put("SpilledBytes", spilledBytes);
    jmx.put("Heaviest", applications);
    return nodes.add(query -> jmx);
  }

  private static Map<String, ?> application(String id, String user, long heldBytes) {
    return ImmutableMap.of("id", id, "user", user, "flashHeldBytes", heldBytes);
  }
}
