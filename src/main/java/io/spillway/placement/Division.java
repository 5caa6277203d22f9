package io.spillway.placement;

import java.util.List;

/**
 * Divides room by weight. A party that asks for less than its part leaves the rest to the others,
 * and whatever nobody asks for goes to the party that asks for most.
 */
final class Division {
  private Division() {}

  /** A user, or one of a user's applications. */
  static final class Party {
    /** What it holds and cannot give back. */
    final double fixedBytes;

    final double askedBytes;
    final double weight;
    final double capBytes;

    /** The most that it may hold, which is more than it asks for if it is one of the small. */
    double shareBytes;

    Party(double fixedBytes, double askedBytes, double weight, double capBytes) {
      this.fixedBytes = fixedBytes;
      this.askedBytes = askedBytes;
      this.weight = weight;
      this.capBytes = capBytes;
    }

    private double shareAt(double level) {
      return Math.max(fixedBytes, Math.min(capBytes, level * weight));
    }
  }

  /** Sets each party's share. */
  static void divide(double bytes, List<Party> parties) {
    Party largest = null;
    double low = 0;
    double high = 0;
    for (Party party : parties) {
      if (party.weight > 0) {
        high = Math.max(high, bytes / party.weight);
        boolean larger =
            largest == null
                || party.askedBytes / party.weight > largest.askedBytes / largest.weight;
        largest = larger && party.askedBytes > party.fixedBytes ? party : largest;
      }
    }
    // Looks for the share for each unit of weight at which the room is just used up.
    for (int halvings = 0; halvings < Long.SIZE && high - low > 1; halvings++) {
      double level = (low + high) / 2;
      double used = 0;
      for (Party party : parties) {
        used += Math.min(party.shareAt(level), party == largest ? bytes + 1 : party.askedBytes);
      }
      low = used > bytes ? low : level;
      high = used > bytes ? level : high;
    }
    for (Party party : parties) {
      party.shareBytes = party.shareAt(low);
    }
  }
}
