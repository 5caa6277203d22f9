package io.spillway.nodemanager.launch;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A container's command, whose parts YARN joins with spaces and gives to a shell. */
final class LaunchCommand {
  /** One of those tools, with options whose values are numbers, lists of them, or "all". */
  private static final String TOOL =
      "(?:/usr/bin/|/bin/)?(?:env|numactl|taskset|nice|ionice|chrt|nohup|setsid|stdbuf|timeout|time)(?:\\s++(?:[-+!\\d][\\w=,.:!+-]*+|all)(?=\\s)){0,16}+";

  /**
   * A command that starts with java, after any variables, "exec", and tools that run the rest of
   * their command. A java anywhere else may be an argument to something else. Nothing backtracks
   * far, since the text is the job's.
   */
  private static final Pattern JAVA =
      Pattern.compile(
          "\\s*+(?:(?:exec|"
              + TOOL
              + "|\\w++=(?:[^\\s\"'\\\\;&|]++|\\\\?\"[^\"]*+\"|'[^']*+'){0,8}+)\\s++){0,32}+"
              + "((?:[^\\s;&|<>#()`=]{0,4096}/)?java)(?=\\s|$)");

  final String text;
  private final List<String> parts;

  LaunchCommand(List<String> parts) {
    this.parts = parts;
    this.text = String.join(" ", parts);
  }

  boolean hasAgent() {
    return text.contains(AgentFiles.LAUNCHER);
  }

  /** The parts with the launcher before the java, unless the command starts no JVM. */
  Optional<List<String>> withAgent(String launcher) {
    Matcher java = JAVA.matcher(text);
    if (!java.lookingAt()) {
      return Optional.empty();
    }
    // The container's own shell looks first, since only it knows what the container can read.
    String words =
        "$(if [ -r " + launcher + " -a -x /bin/sh ]; then echo /bin/sh " + launcher + "; fi) ";

    List<String> changed = new ArrayList<>(parts);
    int offset = java.start(1);
    int index = 0;
    while (offset > changed.get(index).length()) {
      offset -= changed.get(index++).length() + 1;
    }
    changed.set(index, new StringBuilder(changed.get(index)).insert(offset, words).toString());
    return Optional.of(changed);
  }
}
