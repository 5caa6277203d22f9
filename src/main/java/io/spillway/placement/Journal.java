package io.spillway.placement;

import io.spillway.protocol.Kind;

/**
 * Hears of each temporary file's life, with its application as a number. It is called under the
 * ledger's lock, so it does no I/O.
 */
public interface Journal {
  Journal NONE = new Journal() {};

  /**
   * Segments are estimated from an index's size: it has 8 bytes for each in Spark, and 24 in
   * MapReduce and Tez.
   */
  int INDEX_BYTES_PER_SEGMENT = 16;

  /** Takes the number of segments in which the application's output is read, or 0 if unknown. */
  default void finished(int application, Kind kind, long bytes, double segments, boolean flash) {}

  default void deleted(int application, Kind kind, long bytes) {}

  /** A spill was renamed to be its task's output. */
  default void promoted(int application, long bytes) {}

  default void ended(int application) {}
}
