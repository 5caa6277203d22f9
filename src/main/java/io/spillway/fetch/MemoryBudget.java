package io.spillway.fetch;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Bounds the heap that copies of blocks take while they wait for their readers. */
public final class MemoryBudget {
  private final @Nullable MemoryBudget whole;
  private final AtomicLong freeBytes;

  public MemoryBudget(long bytes) {
    this(bytes, null);
  }

  private MemoryBudget(long bytes, @Nullable MemoryBudget whole) {
    freeBytes = new AtomicLong(bytes);
    this.whole = whole;
  }

  /** A budget that may take at most this much of this one. */
  public MemoryBudget part(long bytes) {
    return new MemoryBudget(bytes, this);
  }

  /** A copy of this size for the caller to fill, or null if the budget is spent. */
  public @Nullable Copy allocate(int bytes) {
    return take(bytes) ? new Copy(new byte[bytes], this) : null;
  }

  void giveBack(int bytes) {
    freeBytes.addAndGet(bytes);
    if (whole != null) {
      whole.giveBack(bytes);
    }
  }

  private boolean take(int bytes) {
    boolean taken = freeBytes.addAndGet(-bytes) >= 0 && (whole == null || whole.take(bytes));
    if (!taken) {
      freeBytes.addAndGet(bytes);
    }
    return taken;
  }
}
