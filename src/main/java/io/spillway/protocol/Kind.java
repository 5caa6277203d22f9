package io.spillway.protocol;

/** What a file is for. The order is part of the wire format: add new kinds at the end. */
public enum Kind {
  /** A directory that grows without passing through Spillway, such as a container's work dir. */
  SCRATCH,
  /** A sorted run that its task merges and deletes. */
  SPILL,
  /** Shuffle output, which other tasks fetch. */
  OUTPUT,
  /** The offsets into a spill or an output. */
  INDEX,
  /** Shuffle input that a task has fetched or merged. */
  FETCH,
  /** One of the files, one a partition, that Spark's bypass writer joins into its output. */
  PARTITION,
  /** A block that Spark caches on disk. */
  CACHE,
  /** An upload buffer, or a file of the NodeManager's. */
  OTHER,
  /**
   * Shuffle data that is read in long runs, and needs no windows: Flink's, and Spark's merged
   * files.
   */
  SEQUENTIAL,
  /**
   * What Python workers and RocksDB write. Its size hint is the most that they need to leave flash,
   * or 0 if they cannot.
   */
  NATIVE,
  /** What a container has written by means that Spillway does not know. */
  UNKNOWN;

  /** Whether such bytes are measured from outside, and not file by file. */
  public boolean isEstimated() {
    return this == SCRATCH || this == NATIVE || this == UNKNOWN;
  }
}
