package io.spillway.nodemanager.support;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.spillway.metrics.Metrics;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The pace of periodic tasks. */
final class BackgroundTest {
  private final AtomicInteger rounds = new AtomicInteger();

  @Test
  void aTaskThatWasPutOffRunsWhenTheNodeWakes() throws Exception {
    AtomicBoolean idle = new AtomicBoolean(true);
    try (Background background = new Background(new Metrics(), idle::get)) {
      background.every(1999, "count", rounds::incrementAndGet);

      // Each round is put off for seconds, so only waking can bring this many within the limit.
      assertTimeoutPreemptively(
          Duration.ofSeconds(60),
          () -> {
            while (rounds.get() < 200) {
              background.wake();
              Thread.sleep(1);
            }
          });
    }
  }

  @Test
  void aTaskThatHangsHoldsUpNoOther() throws Exception {
    CountDownLatch others = new CountDownLatch(20);
    try (Background background = new Background(new Metrics())) {
      background.soonAndEvery(1, "hang", () -> new CountDownLatch(1).await());
      background.soonAndEvery(1, "count", others::countDown);

      assertThat(others.await(60, SECONDS)).isTrue();
    }
  }
}
