package io.spillway.window;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

final class RangesTest {
  private static final int SIZE = 400;

  @Property(seed = "1", tries = 200)
  void itHoldsWhatWasAddedAndMoreOnlyToStaySmall(@ForAll long seed) {
    Random random = new Random(seed);
    Ranges ranges = new Ranges();
    RangeSet<Long> added = TreeRangeSet.create();
    boolean exact = true;

    for (int step = 0; step < 40; step++) {
      long start = random.nextInt(SIZE);
      long end = start + 1 + random.nextInt(12);
      ranges.add(start, end);
      added.add(Range.closedOpen(start, end));
      exact &= added.asRanges().size() <= 16;

      assertThat(ranges.count()).isLessThanOrEqualTo(16);
      long probe = random.nextInt(SIZE);
      Range<Long> around = added.rangeContaining(probe);
      long next = around == null ? probe : around.upperEndpoint();
      assertThat(ranges.skip(probe)).isBetween(next, exact ? next : Long.MAX_VALUE);
      if (exact && around == null) {
        Range<Long> gap = added.complement().rangeContaining(probe);
        assertThat(ranges.lastEndUpTo(probe))
            .isEqualTo(gap.hasLowerBound() ? gap.lowerEndpoint() : 0);
        assertThat(ranges.nextStartFrom(probe))
            .isEqualTo(gap.hasUpperBound() ? gap.upperEndpoint() : Long.MAX_VALUE);
      }
    }
  }
}
