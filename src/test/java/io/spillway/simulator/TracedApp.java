package io.spillway.simulator;

/** One application of a trace. */
final class TracedApp {
  final String name;
  final String user;

  /** Executors that stay to the end and move their own output, or 0 for short-lived tasks. */
  int executors;

  /** Whether it is one of the jobs that a hog must not keep off flash. */
  boolean small;

  TracedApp(String name, String user) {
    this.name = name;
    this.user = user;
  }
}
