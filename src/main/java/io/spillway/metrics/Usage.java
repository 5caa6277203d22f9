package io.spillway.metrics;

import io.spillway.placement.ApplicationStatus;
import io.spillway.protocol.Reason;
import io.spillway.protocol.WrittenBytes;

/** What one or more applications hold and have written, as JMX shows it. */
public class Usage {
  private final WrittenBytes written = new WrittenBytes();
  private long flashHeldBytes;

  Usage() {}

  final void add(ApplicationStatus app) {
    written.addAll(app.written);
    flashHeldBytes += app.flashHeldBytes;
  }

  public long getFlashHeldBytes() {
    return flashHeldBytes;
  }

  public long getFlashWrittenBytes() {
    return written.onFlash();
  }

  public long getSpilledBytes() {
    return written.overflowed();
  }

  public long getUnplacedBytes() {
    return written.of(Reason.NOT_PLACED);
  }
}
