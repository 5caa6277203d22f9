package io.spillway.metrics;

import java.util.List;

/** The running applications that hold the most flash, and those that have overflowed the most. */
public interface ApplicationsMXBean {
  List<Applications.Row> getMostFlashHeld();

  List<Applications.Row> getMostSpilled();
}
