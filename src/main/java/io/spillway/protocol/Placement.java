package io.spillway.protocol;

/** Where a file goes. */
public final class Placement {
  /** None of the candidates has room. */
  public static final Placement NOWHERE = new Placement(PlacementService.NO_VOLUME, 0);

  public final int volume;

  /** What the file may write on flash before it asks for more. A hard disk sets no such limit. */
  public final long promisedBytes;

  public Placement(int volume, long promisedBytes) {
    this.volume = volume;
    this.promisedBytes = promisedBytes;
  }

  public boolean isNowhere() {
    return volume == PlacementService.NO_VOLUME;
  }
}
