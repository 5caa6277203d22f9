package io.spillway.cli;

import com.google.common.base.Strings;
import java.io.PrintWriter;

/** A bar that only grows, so that it reads as well in a log as on a terminal. */
final class Progress implements AutoCloseable {
  private static final int WIDTH = 40;

  private final PrintWriter out;
  private int drawn;

  Progress(PrintWriter out, String task) {
    this.out = out;
    out.printf("%-24s[", task);
  }

  void reach(double share) {
    int due = (int) (share * WIDTH);
    if (due > drawn) {
      out.print(Strings.repeat("#", due - drawn));
      out.flush();
      drawn = due;
    }
  }

  /** Ends the line even if the task failed, so that the next message has one to itself. */
  @Override
  public void close() {
    out.println(Strings.repeat(" ", WIDTH - drawn) + "]");
  }
}
