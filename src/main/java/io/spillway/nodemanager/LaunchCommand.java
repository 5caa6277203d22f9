package io.spillway.nodemanager;

import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A container's command, whose parts YARN joins with spaces and gives to a shell. */
final class LaunchCommand {
  /**
   * A command that starts with java, after any variables and "exec". A java anywhere else may be an
   * argument to something else. Nothing backtracks far, since the text is the job's.
   */
  private static final Pattern JAVA =
      Pattern.compile(
          "\\s*+(?:(?:exec|env|\\w++=(?:[^\\s\"'\\\\;&|]++|\\\\?\"[^\"]*+\"|'[^']*+'){0,8}+)\\s++){0,32}+"
              + "([^\\s;&|<>#]{0,4096}/)?java(?=\\s|$)");

  /** The dir of a java whose home can be spelled again without changing how the shell quotes. */
  private static final Pattern PLAIN_BIN = Pattern.compile("([\\w./${}@+-]+)/bin/");

  /** MapReduce's attempt_[cluster]_[job]_[type]_[task]_[attempt], past attempt 0. */
  private static final Pattern LATER_ATTEMPT =
      Pattern.compile("\\battempt_\\d++_\\d++_[mr]_\\d++_[1-9]");

  private final List<String> parts;
  private final String text;

  LaunchCommand(List<String> parts) {
    this.parts = parts;
    this.text = String.join(" ", parts);
  }

  boolean namesLaterAttempt() {
    return LATER_ATTEMPT.matcher(text).find();
  }

  boolean startsSparkExecutor() {
    return text.contains("CoarseGrainedExecutorBackend");
  }

  boolean hasAgent() {
    return text.contains(AgentJar.NAME);
  }

  /** The parts with the agent as the JVM's first option, unless the command starts no JVM. */
  Optional<List<String>> withAgent(String jar) {
    Matcher java = JAVA.matcher(text);
    if (!java.lookingAt()) {
      return Optional.empty();
    }
    // A JVM exits if it cannot read or load its agent, so the container's own shell looks first.
    String test = "[ -r " + jar + " ]";
    Matcher bin = PLAIN_BIN.matcher(Strings.nullToEmpty(java.group(1)));
    if (bin.matches()) {
      String lib = bin.group(1) + "/lib/";
      test = "[ ! -f " + lib + "modules ] || [ -f " + lib + "libinstrument.so ] && " + test;
    }
    String option = " $(if " + test + "; then echo -javaagent:" + jar + "; fi)";
    List<String> changed = new ArrayList<>(parts);
    int offset = java.end();
    int index = 0;
    while (offset > changed.get(index).length()) {
      offset -= changed.get(index++).length() + 1;
    }
    changed.set(index, new StringBuilder(changed.get(index)).insert(offset, option).toString());
    return Optional.of(changed);
  }
}
