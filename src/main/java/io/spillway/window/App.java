package io.spillway.window;

import io.spillway.fetch.MemoryBudget;
import io.spillway.placement.WindowSpace;
import java.util.LinkedHashMap;
import java.util.Map;

/** An application whose output on hard disks is being read. The planner guards it. */
final class App {
  final WindowSpace space;
  final MemoryBudget memory;

  /** By volume and inode, least recently fetched first. */
  final Map<Long, Output> outputs = new LinkedHashMap<>(16, 0.75f, true);

  /** How many of them share the room for windows. */
  int sharingOutputs;

  App(WindowSpace space, MemoryBudget memory) {
    this.space = space;
    this.memory = memory;
  }
}
