package io.spillway.placement;

import com.google.common.math.LongMath;
import java.util.Map;

/** An application's figures on this node at one moment. */
public final class ApplicationStatus {
  public final String id;
  public final String user;
  public final long flashHeldBytes;

  /** What it has written, by the reason for where each file went. */
  public final Map<Reason, Long> writtenBytes;

  ApplicationStatus(Account account) {
    id = account.id;
    user = account.user;
    flashHeldBytes = account.heldFlashBytes();
    writtenBytes = account.writtenBytesByReason();
  }

  public long written(Reason reason) {
    return writtenBytes.getOrDefault(reason, 0L);
  }

  public long overflowedBytes() {
    return writtenBytes.keySet().stream()
        .filter(Reason::isOverflow)
        .mapToLong(this::written)
        .reduce(0, LongMath::saturatedAdd);
  }
}
