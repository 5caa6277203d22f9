package io.spillway.protocol;

/** Which of an application's files should leave a flash volume. */
public final class MoveOrder {
  /** Nothing should move. */
  public static final MoveOrder NONE = new MoveOrder(PlacementService.NO_VOLUME, 0, false);

  public final int volume;

  /** How long an output must have gone unused before it moves. */
  public final long idleMillis;

  /** Whether the volume is being drained, so that indexes move too, however lately used. */
  public final boolean everything;

  private MoveOrder(int volume, long idleMillis, boolean everything) {
    this.volume = volume;
    this.idleMillis = idleMillis;
    this.everything = everything;
  }

  public static MoveOrder outputIdleFor(int volume, long idleMillis) {
    return new MoveOrder(volume, idleMillis, false);
  }

  public static MoveOrder everythingOn(int volume) {
    return new MoveOrder(volume, 0, true);
  }

  public boolean isNone() {
    return volume == PlacementService.NO_VOLUME;
  }
}
