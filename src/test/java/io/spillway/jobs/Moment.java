package io.spillway.jobs;

import io.spillway.testing.Signals;
import org.apache.hadoop.conf.Configuration;

/** A point in a MapReduce or Tez task at which a test can hold the first task that gets there. */
public enum Moment {
  WRITING_A_SPILL,
  SPILLS_WRITTEN,
  /** The task reads its spills and writes its output. */
  MERGING_SPILLS,
  READING_AN_OUTPUT,
  WRITING_FETCHED_INPUT,
  INPUT_FETCHED,
  READING_INPUT;

  /**
   * Settings for the moments to hold, and the dir of their {@link Signals}. Tez passes "io." on.
   */
  public static final String HELD = "io.spillway.held";

  public static final String DIR = "io.spillway.signals";

  /** How far into its input a task is when it counts as reading. */
  static final int SOME_ROWS = 5000;

  void reached(Configuration conf) {
    if (conf.getTrimmedStringCollection(HELD).contains(name())) {
      Signals.send(conf.get(DIR), "held." + name());
    }
  }
}
