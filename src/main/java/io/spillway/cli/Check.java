package io.spillway.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.spillway.placement.Health;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Setting;
import io.spillway.settings.Settings;
import io.spillway.settings.Wiring;
import io.spillway.volume.Probe;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Tries the settings as the NodeManager would, before it is restarted. */
@Command(
    name = "check",
    description = "Checks this node's settings and flash dirs. Run it as the NodeManager's user.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {"0:No problem was found.", "1:A problem was found.", "2:Wrong usage."})
final class Check implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Option(
      names = "--site",
      paramLabel = "FILE",
      description = "A yarn-site.xml to read on top of Hadoop's own configuration.")
  private @Nullable File site;

  @SuppressWarnings("unused")
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help message and exit.")
  private boolean help;

  @Override
  public Integer call() {
    List<String> problems;
    try {
      problems = problemsIn(configuration());
    } catch (IOException | RuntimeException e) {
      problems = ImmutableList.of(String.valueOf(e.getMessage()));
    }
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    problems.forEach(out::println);
    out.println(problems.isEmpty() ? "No problem found." : problems.size() + " problem(s) found.");
    return problems.isEmpty() ? 0 : 1;
  }

  private Configuration configuration() throws IOException {
    Configuration conf = new YarnConfiguration();
    if (site != null) {
      conf.addResource(new FileInputStream(site), site.getPath());
    }
    return conf;
  }

  private static List<String> problemsIn(Configuration conf) {
    Wiring.requireService(conf);
    Wiring.requireListener(conf);
    Settings settings = new Settings(conf);
    List<String> problems = new ArrayList<>();
    for (String key : Settings.unknownKeys(conf)) {
      problems.add(key + ": Spillway has no such setting. Check its spelling.");
    }
    for (LocalDir dir : settings.localDirs) {
      Health health = new Probe(Paths.get(dir.path), settings.requireMount).read().health();
      // The NodeManager makes a dir that is missing.
      if (dir.flash && health != Health.READY && health != Health.MISSING) {
        problems.add(Setting.FLASH_DIRS.key + ": " + dir.path + " " + Probe.explain(health));
      }
    }
    return problems;
  }
}
