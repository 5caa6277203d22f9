package io.spillway.testing;

import java.io.IOException;
import java.nio.file.Path;

/** The states of the drive that every engine is tested in. */
public enum Flash {
  ROOMY(256),
  FILLING(12),
  FILLED_BY_ANOTHER_PROCESS(256);

  public final int megabytes;

  Flash(int megabytes) {
    this.megabytes = megabytes;
  }

  /** Jobs signal "writing" in the middle of a task and "read" once its output has been read. */
  public Signals signals(Path home, SmallDrive drive) throws IOException {
    Signals signals = new Signals(home);
    if (this != FILLED_BY_ANOTHER_PROCESS) {
      return signals;
    }
    return signals
        .on("writing", drive::fill)
        .on(
            "read",
            () -> {
              drive.empty();
              // Time for a probe, so that the next stage starts on flash again.
              Thread.sleep(400);
            });
  }
}
