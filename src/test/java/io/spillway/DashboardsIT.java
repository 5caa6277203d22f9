package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.spillway.settings.Setting;
import io.spillway.testing.Cluster;
import io.spillway.testing.EngineJars;
import io.spillway.testing.NodeProcess;
import io.spillway.testing.Ports;
import io.spillway.testing.Processes;
import io.spillway.testing.Puppet;
import io.spillway.testing.RawApp;
import io.spillway.testing.SmallDrive;
import io.spillway.testing.Undo;
import java.io.File;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The files in conf/, with a real Prometheus that scrapes a NodeManager through the JMX exporter.
 */
@Timeout(240)
@Tag("slow")
final class DashboardsIT {
  private final ObjectMapper json = new ObjectMapper();
  @TempDir Path home;
  private String prometheus;

  @BeforeEach
  void needsPrometheus() throws Exception {
    Processes.assumeInstalled("promtool");
  }

  @Test
  void eachAlertFiresAfterItsDelayAndNotOnAHealthyNode() throws Exception {
    assertThat(Processes.run("promtool", "test", "rules", "src/test/resources/alerts-test.yml"))
        .contains("SUCCESS");
  }

  @Test
  void everyPanelHasDataAndEveryAlertIsRaisedByARealFault() throws Exception {
    String exporter = "127.0.0.1:" + Ports.free();
    try (Undo undo = Undo.atExit()) {
      SmallDrive drive = undo.closing(new SmallDrive(home, 32));
      Cluster cluster = undo.closing(new Cluster(home));
      NodeProcess node =
          undo.closing(new NodeProcess(cluster.nodeSettings(drive.root.resolve("yarn"))));
      node.settings.set(Setting.WRITE_BUDGET.key, "0.01");
      node.options.add(
          "-javaagent:"
              + EngineJars.jmxExporter()
              + "="
              + exporter
              + ":"
              + Paths.get("conf/jmx-exporter.yml").toAbsolutePath());
      node.start();
      startPrometheus(exporter, undo);
      awaitData("spillway_flash_volumes_usable == 1");
      assertThat(alerts("state")).containsOnly("inactive");

      try (RawApp app = new RawApp(cluster)) {
        Puppet task = app.puppet();
        task.write(60);
        awaitData(
            "spillway_user_spilled_bytes{user=\"" + System.getProperty("user.name") + "\"} > 0");
        task.order("mismatch");
        assertThat(task.finish()).isZero();
      }
      drive.fill();

      JsonNode panels = json.readTree(new File("conf/grafana-dashboard.json")).get("panels");
      assertThat(panels).isNotEmpty().allMatch(panel -> !panel.findValuesAsText("expr").isEmpty());
      for (String query : panels.findValuesAsText("expr")) {
        awaitData(query.replace("$instance", ".*").replace("$__rate_interval", "1m"));
      }
      assertThat(alerts("name")).hasSize(4);
      for (String alert : alerts("name")) {
        awaitData("ALERTS{alertname=\"" + alert + "\"}");
      }
    }
  }

  private void startPrometheus(String target, Undo undo) throws Exception {
    Path settings =
        Files.write(
            home.resolve("prometheus.yml"),
            Arrays.asList(
                "global: {scrape_interval: 1s, evaluation_interval: 1s}",
                "rule_files: ['" + Paths.get("conf/alerts.yml").toAbsolutePath() + "']",
                "scrape_configs: [{job_name: yarn, static_configs: [{targets: ['"
                    + target
                    + "']}]}]"));
    String address = "127.0.0.1:" + Ports.free();
    Process process =
        new ProcessBuilder(
                "prometheus",
                "--config.file=" + settings,
                "--storage.tsdb.path=" + home.resolve("tsdb"),
                "--web.listen-address=" + address)
            .redirectErrorStream(true)
            .redirectOutput(new File("target/prometheus.log"))
            .start();
    undo.add(() -> process.destroyForcibly().waitFor());
    prometheus = "http://" + address + "/api/v1/";
  }

  private List<String> alerts(String field) throws IOException {
    List<String> values = new ArrayList<>();
    json.readTree(Processes.get(prometheus + "rules?type=alert"))
        .at("/data/groups/0/rules")
        .forEach(rule -> values.add(rule.get(field).asText()));
    return values;
  }

  private void awaitData(String query) throws Exception {
    String url = prometheus + "query?query=" + URLEncoder.encode(query, "UTF-8");
    Processes.await(
        "data for " + query,
        () -> {
          try {
            JsonNode value = json.readTree(Processes.get(url)).at("/data/result/0/value/1");
            return !value.isMissingNode() && !value.asText().equals("NaN");
          } catch (IOException notUpYet) {
            return false;
          }
        });
  }
}
