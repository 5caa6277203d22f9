package io.spillway.fetch;

import java.util.concurrent.atomic.AtomicBoolean;

/** A block's bytes, which count against a {@link MemoryBudget} until they are released. */
public final class Copy {
  public final byte[] bytes;
  private final MemoryBudget budget;
  private final AtomicBoolean released = new AtomicBoolean();

  Copy(byte[] bytes, MemoryBudget budget) {
    this.bytes = bytes;
    this.budget = budget;
  }

  public void release() {
    if (!released.getAndSet(true)) {
      budget.giveBack(bytes.length);
    }
  }
}
