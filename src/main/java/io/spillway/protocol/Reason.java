package io.spillway.protocol;

/** Why a file went where it did. The order is part of the wire format: add new ones at the end. */
public enum Reason {
  FLASH_HAS_ROOM(false),
  /**
   * Control files, localized files, application masters' files, and the work dirs of executors and
   * of containers that may be relaunched never compete for flash.
   */
  KEPT_ON_HDD(false),
  /** The node has no flash, and the file lies where its engine put it. */
  OBSERVED(false),
  /** The bytes lie on a hard disk, and Spillway had no say in that. */
  NOT_PLACED(false),
  FLASH_FULL(true),
  /** The drive is absent, failed or silent, or YARN did not give it to this container. */
  FLASH_UNAVAILABLE(true),
  /** Nothing can rescue the writer, and flash has too little room to be safe for it. */
  ROOM_NOT_AMPLE(true),
  /** Nothing bounds the writer's growth, and flash may be what failed the last attempt. */
  RETRY(true),
  /** The file would stay, and the room is kept for short-lived files that use it many times. */
  HELD_BACK(true),
  /** The drive's write budget is kept for writes that save more. */
  WRITE_BUDGET(true),
  /** The application has its fair share, and the room is kept for the others. */
  OVER_SHARE(true),
  /** The file outgrew its first volume, usually flash, or could not be created there. */
  OUTGREW_FLASH(true),
  /** The agent chose a hard disk itself, for want of an answer. */
  UNANSWERED(true),
  /** The application's user has all the flash that the operator allows. */
  OVER_CAP(true),
  /** Every local dir is flash, and the file lies where its engine put it. */
  ONLY_FLASH(false);

  private final boolean overflow;

  Reason(boolean overflow) {
    this.overflow = overflow;
  }

  public boolean isOverflow() {
    return overflow;
  }

  /** Whether the file is on flash, or would be if other files had left it room. */
  public boolean competesForRoom() {
    return this == FLASH_HAS_ROOM
        || this == FLASH_FULL
        || this == HELD_BACK
        || this == OVER_SHARE
        || this == OUTGREW_FLASH;
  }

  /** Whether the node has only one tier, so that Spillway places nothing. */
  public boolean isObserved() {
    return this == OBSERVED || this == ONLY_FLASH;
  }
}
