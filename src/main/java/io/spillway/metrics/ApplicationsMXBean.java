package io.spillway.metrics;

import java.util.List;
import java.util.Map;

/** The running applications and the users that hold the most flash, or have overflowed the most. */
public interface ApplicationsMXBean {
  List<Applications.Row> getMostFlashHeld();

  List<Applications.Row> getMostSpilled();

  /** A longer list of both, which {@code status} sums over nodes. */
  List<Applications.Row> getHeaviest();

  /** The sums over each user's running applications. A map, so that exporters label them. */
  Map<String, Usage> getTopUsers();
}
