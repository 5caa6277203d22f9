package io.spillway.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.gson.GsonBuilder;
import io.spillway.text.Format;
import java.io.File;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options and output that all commands share. */
abstract class Subcommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Option(names = "--json", description = "Print JSON instead of text.")
  boolean json;

  @Option(
      names = "--site",
      paramLabel = "FILE",
      description = "A yarn-site.xml to read in place of the installed one.")
  @Nullable File site;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help message and exit.")
  boolean help;

  final PrintWriter out() {
    return requireNonNull(spec).commandLine().getOut();
  }

  final PrintWriter err() {
    return requireNonNull(spec).commandLine().getErr();
  }

  final void require(boolean condition, String problem) {
    if (!condition) {
      throw new ParameterException(requireNonNull(spec).commandLine(), problem);
    }
  }

  /** Returns JSON on one line, so that a stream of results can be read line by line. */
  static String toJson(Object value) {
    return new GsonBuilder().serializeNulls().disableHtmlEscaping().create().toJson(value);
  }

  /** Prints rows in columns. Control characters are replaced, since they could steer a terminal. */
  final void table(List<List<String>> rows) {
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < row.size(); column++) {
        int at = column;
        int width = rows.stream().mapToInt(each -> each.get(at).length()).max().orElse(0);
        line.append("  ").append(Strings.padEnd(Format.plain(row.get(column)), width, ' '));
      }
      out().println(CharMatcher.is(' ').trimTrailingFrom(line));
    }
  }
}
