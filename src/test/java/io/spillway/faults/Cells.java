package io.spillway.faults;

import com.google.common.collect.ImmutableList;
import io.spillway.testing.DriveFault;
import java.util.List;

/** The fault matrix is too long for every build, so a seed picks a part of it. */
public final class Cells {
  static final long SEED = Long.getLong("spillway.seed", 1);

  public static final List<DriveFault> FAULTS =
      ImmutableList.of(DriveFault.DIES, DriveFault.IS_WIPED, DriveFault.CRASHES_AND_IS_REPAIRED);

  private Cells() {}

  /** One of these, which goes round as {@code turn} rises; or all, with -Dspillway.matrix=true. */
  public static <T> List<T> some(List<T> choices, int turn) {
    if (Boolean.getBoolean("spillway.matrix")) {
      return choices;
    }
    return ImmutableList.of(choices.get((int) Math.floorMod(SEED + turn, (long) choices.size())));
  }
}
