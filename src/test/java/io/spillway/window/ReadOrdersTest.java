package io.spillway.window;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.spillway.testing.Processes;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How much is read ahead, and how much of it is used, as the order of the readers varies. */
@Timeout(120)
final class ReadOrdersTest {
  private static final String ROOMY = "100m";

  /** Windows get half of it, which is a fifth of the outputs. */
  private static final String TIGHT = "3m";

  @ParameterizedTest(name = "{0} at a time under a ceiling of {1}")
  @CsvSource({
    "1, 100m, 0.9",
    "4, 100m, 0.9",
    "60, 100m, 0.8",
    "200, 100m, 0.7",
    "1, 3m, 0.8",
    "4, 3m, 0.7"
  })
  void aStageIsServedFromWindowsAndNothingIsReadTwice(int together, String ceiling, double share)
      throws Exception {
    try (Shuffle shuffle = new Shuffle(together, ceiling)) {
      shuffle.reduce(Shuffle.inOrder(), together);

      assertThat(shuffle.servedShare()).isGreaterThan(share);
      assertThat(shuffle.readsAgainstStock()).isLessThan(1.05);
      assertThat(shuffle.service.metric("HddReadsSaved"))
          .isGreaterThan(Shuffle.MAPS * Shuffle.REDUCERS / 2);
      Processes.await("served windows to be freed", () -> shuffle.windows().isEmpty());
    }
  }

  @Test
  void aSecondStageIsServedFromWindowsToo() throws Exception {
    try (Shuffle shuffle = new Shuffle(1, ROOMY)) {
      shuffle.reduce(Shuffle.inOrder(), 4);
      shuffle.reduce(Shuffle.inOrder(), 4);

      assertThat(shuffle.servedShare()).isGreaterThan(0.85);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 77})
  void aLookAtOnePartitionReadsNothingAhead(int reducer) throws Exception {
    try (Shuffle shuffle = new Shuffle(1, ROOMY)) {
      shuffle.reduce(ImmutableList.of(reducer), 1);

      assertThat(shuffle.readsAgainstStock()).isOne();
    }
  }

  @Test
  void retriesAfterARestartReadNothingAhead() throws Exception {
    try (Shuffle shuffle = new Shuffle(1, ROOMY)) {
      shuffle.service.stopEndpoint();
      shuffle.service.restart();

      shuffle.reduce(ImmutableList.of(2, 40, 9, 150, 71, 33), 6);

      assertThat(shuffle.readsAgainstStock()).isOne();
    }
  }

  @Property(seed = "5", tries = 60)
  void noOrderOfReadersCostsAFifthMoreThanStock(
      @ForAll long seed, @ForAll Order order, @ForAll boolean tight) throws Exception {
    try (Shuffle shuffle = new Shuffle(seed, tight ? TIGHT : ROOMY)) {
      shuffle.reduce(order.reducers(shuffle), 1 << shuffle.random.nextInt(8));

      assertThat(shuffle.readsAgainstStock()).isLessThanOrEqualTo(1.2);
    }
  }

  enum Order {
    RANDOM,
    BACKWARDS,
    RETRIES_DURING,
    RETRIES_AFTER,
    SKEW_SPLITS,
    TWO_STAGES_AT_ONCE,
    RANDOM_TWICE;

    List<Integer> reducers(Shuffle shuffle) {
      List<Integer> reducers =
          this == RANDOM || this == RANDOM_TWICE ? shuffle.inNoOrder() : Shuffle.inOrder();
      Random random = shuffle.random;
      int lag = random.nextInt(Shuffle.REDUCERS);
      switch (this) {
        case RANDOM:
          break;
        case BACKWARDS:
          Collections.reverse(reducers);
          break;
        case RETRIES_DURING:
          random
              .ints(30, 1, Shuffle.REDUCERS)
              .forEach(at -> reducers.add(at, reducers.get(random.nextInt(at))));
          break;
        case RETRIES_AFTER:
          reducers.addAll(shuffle.inNoOrder().subList(0, 30));
          break;
        case SKEW_SPLITS:
          random
              .ints(5, 0, Shuffle.REDUCERS)
              .forEach(at -> reducers.addAll(at, Collections.nCopies(20, reducers.get(at))));
          break;
        case TWO_STAGES_AT_ONCE:
          Shuffle.inOrder()
              .forEach(second -> reducers.add(Math.min(reducers.size(), lag + 2 * second), second));
          break;
        case RANDOM_TWICE:
          reducers.addAll(shuffle.inNoOrder());
          break;
      }
      return reducers;
    }
  }
}
