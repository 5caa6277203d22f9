package io.spillway.nodemanager.engine;

import java.util.regex.Pattern;

/** What the command of a container says about it, for the engines that Spillway knows. */
public final class EngineCommands {
  /** MapReduce's attempt_[cluster]_[job]_[type]_[task]_[attempt], past attempt 0. */
  private static final Pattern LATER_ATTEMPT =
      Pattern.compile("\\battempt_\\d++_\\d++_[mr]_\\d++_[1-9]");

  private EngineCommands() {}

  public static boolean isRetry(String command) {
    return LATER_ATTEMPT.matcher(command).find();
  }

  /**
   * Whether it is given the retries of its own failed tasks, as Spark's executors and Flink's
   * TaskManagers are.
   */
  public static boolean outlivesItsTasks(String command) {
    return command.contains("CoarseGrainedExecutorBackend")
        || command.contains("YarnTaskExecutorRunner");
  }
}
