package io.spillway.cli;

import com.google.common.base.Strings;
import java.io.PrintWriter;

/** A bar that only grows, so that it reads as well in a log as on a terminal. */
final class Progress implements AutoCloseable {
  // The task's name and the bar together fit in 80 columns.
  private static final int NAME_WIDTH = 24;
  private static final int WIDTH = 40;

  private final PrintWriter out;
  private int drawn;

  Progress(PrintWriter out, String task) {
    this.out = out;
    out.printf("%s[", Strings.padEnd(task, NAME_WIDTH, ' '));
  }

  void reach(double share) {
    int filled = (int) (share * WIDTH);
    if (filled > drawn) {
      out.print(Strings.repeat("#", filled - drawn));
      out.flush();
      drawn = filled;
    }
  }

  /** Ends the line even if the task failed, so that the next message has one to itself. */
  @Override
  public void close() {
    out.println(Strings.repeat(" ", WIDTH - drawn) + "]");
  }
}
