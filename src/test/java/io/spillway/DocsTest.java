package io.spillway;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.metrics.Publisher;
import io.spillway.settings.Setting;
import io.spillway.testing.LocalService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.metrics2.impl.MetricsCollectorImpl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fails when a reference page and the code disagree. */
final class DocsTest {
  @Test
  void theSettingsPageListsEverySettingWithItsDefault() throws IOException {
    List<String> rows = new ArrayList<>();
    for (Setting setting : Setting.values()) {
      String shown = setting.defaultValue.isEmpty() ? "empty" : "`" + setting.defaultValue + "`";
      rows.add("`" + setting.key + "` | " + shown);
    }

    assertThat(
            matches(
                "docs/settings.md", "^\\| (`yarn\\.nodemanager\\.spillway\\.[^|]*\\|[^|]*) \\|"))
        .containsExactlyInAnyOrderElementsOf(rows);
  }

  @Test
  void theMetricsPageListsEveryMetricAndNoOther(@TempDir Path home) throws IOException {
    MetricsCollectorImpl collector = new MetricsCollectorImpl();
    try (LocalService service = new LocalService(home, home, 1, "")) {
      new Publisher(service.metrics, service.dirs, service.ledger::status)
          .getMetrics(collector, true);
    }
    Set<String> published = new TreeSet<>();
    collector
        .getRecords()
        .forEach(record -> record.metrics().forEach(metric -> published.add(metric.name())));

    Set<String> documented = new TreeSet<>();
    List<String> kinds = matches("docs/metrics.md", "^\\| \\*(\\w+)\\* \\|");
    for (String name : matches("docs/metrics.md", "^\\| `([A-Z][\\w<>]+)` \\|")) {
      kinds.forEach(kind -> documented.add(name.replace("<Kind>", kind)));
    }
    assertThat(documented).isEqualTo(published);
  }

  private static List<String> matches(String page, String regex) throws IOException {
    return Files.readAllLines(Paths.get(page)).stream()
        .map(Pattern.compile(regex)::matcher)
        .filter(Matcher::find)
        .map(row -> row.group(1))
        .collect(toList());
  }
}
