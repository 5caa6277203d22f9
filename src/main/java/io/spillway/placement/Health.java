package io.spillway.placement;

/** What the last probe of a volume found. */
public enum Health {
  READY,
  /** No probe has returned lately. */
  SILENT,
  /** The dir lies on the root filesystem: its drive is not mounted. */
  ABSENT,
  /** The drive is there and the dir is not. */
  MISSING,
  /** The dir cannot be read or written. */
  FAILED,
  /** It can be read, and has next to no blocks or inodes left. */
  FULL;

  public boolean isReadable() {
    return this == READY || this == FULL;
  }
}
