package io.spillway.window;

import io.spillway.fetch.MemoryBudget;
import io.spillway.placement.WindowSpace;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** An application whose output on hard disks is being read. The planner guards it. */
final class App {
  final WindowSpace space;
  final MemoryBudget memory;
  final StageStart stageStart = new StageStart();

  /** By volume and inode, least recently fetched first. */
  final Map<Long, Output> outputs = new LinkedHashMap<>(16, 0.75f, true);

  /** How many of them share the room for windows. */
  int sharingOutputs;

  /** An output that is no newer than this may have been read without our remembering it. */
  long knownSinceMicros;

  /** The page cache has lost an output of this age, and so most likely all older ones. */
  final AtomicLong uncachedUpToMicros = new AtomicLong(Long.MIN_VALUE);

  App(WindowSpace space, MemoryBudget memory, long knownSinceMicros) {
    this.space = space;
    this.memory = memory;
    this.knownSinceMicros = knownSinceMicros;
  }
}
