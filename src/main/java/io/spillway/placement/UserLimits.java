package io.spillway.placement;

import com.google.common.collect.ImmutableMap;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/** The operator's weights and caps, by user. Each map has the others' under {@link #OTHERS}. */
public final class UserLimits {
  public static final String OTHERS = "*";
  public static final UserLimits NONE = new UserLimits(ImmutableMap.of(), ImmutableMap.of());

  private final Map<String, Double> weights;
  private final Map<String, LongUnaryOperator> caps;

  /** Each cap is a function from the ceiling to the most that its user may hold. */
  public UserLimits(Map<String, Double> weights, Map<String, LongUnaryOperator> caps) {
    this.weights = weights;
    this.caps = caps;
  }

  public double weightOf(String user) {
    return weights.getOrDefault(user, weights.getOrDefault(OTHERS, 1.0));
  }

  /** Returns {@link Long#MAX_VALUE} for a user who has no cap. */
  public long capOf(String user, long ceilingBytes) {
    LongUnaryOperator cap = caps.getOrDefault(user, caps.get(OTHERS));
    return weightOf(user) == 0 ? 0 : cap == null ? Long.MAX_VALUE : cap.applyAsLong(ceilingBytes);
  }
}
