package io.spillway.agent;

/** An output on flash that may be moved. */
interface ColdFile {
  /** Whether it is whole and, as far as this agent knows, has lain untouched for this long. */
  boolean isReady(long idleMillis);

  Anchor anchor();
}
