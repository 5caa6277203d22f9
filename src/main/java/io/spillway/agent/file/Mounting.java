package io.spillway.agent.file;

import io.spillway.store.Mount;
import org.jspecify.annotations.Nullable;

/** A drive as it was mounted when something was written to it. */
public final class Mounting {
  private final Drives drives;
  private final int volume;
  private final long id;

  Mounting(Drives drives, int volume) {
    this.drives = drives;
    this.volume = volume;
    id = drives.mountOf(volume);
  }

  /** Whether the drive has failed or been mounted again. A hard disk is never taken to have. */
  public boolean isLost() {
    long now = drives.mountOf(volume);
    return now != id || now == Mount.LOST;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Mounting
        && ((Mounting) other).volume == volume
        && ((Mounting) other).id == id;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id) + volume;
  }
}
