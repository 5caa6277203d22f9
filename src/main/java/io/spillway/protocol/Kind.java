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
  /** Anything else, such as an upload buffer or a file of user code. */
  OTHER
}
