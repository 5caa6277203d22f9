package io.spillway.agent.engine.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;

final class SwallowedErrorsTest {
  /** Has the members of Flink's view that the hooks use. Like Flink's, it throws an error once. */
  static final class View {
    final View availabilityListener = this;
    IOException error = new IOException("the drive has died");
    boolean woken;

    void cacheBuffer() throws IOException {
      SwallowedErrors.beforeTakingBuffers(this, null);
      IOException thrown = error;
      error = null;
      if (thrown != null) {
        throw thrown;
      }
    }

    void notifyDataAvailable(View view) {
      view.woken = true;
    }
  }

  @Test
  void theReaderIsWokenAndGetsTheErrorThatTheProducersThreadMet() throws IOException {
    View view = new View();

    SwallowedErrors.takeBuffers(view);
    SwallowedErrors.wakeReaders();

    assertThat(view.woken).isTrue();
    assertThatThrownBy(view::cacheBuffer).hasMessage("the drive has died");
  }
}
