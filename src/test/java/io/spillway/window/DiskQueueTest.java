package io.spillway.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class DiskQueueTest {
  private final Queue<Runnable> started = new ArrayDeque<>();
  private final DiskQueue queue = new DiskQueue(started::add);
  private final List<String> ran = new ArrayList<>();

  @Test
  void oneReadRunsAtATimeAndThoseThatAreAwaitedGoFirst() {
    add("a", "first");
    add("a", "ahead");
    queue.hurry(original("b"), add("b", "awaited"));

    runAll();

    assertThat(ran).containsExactly("first", "awaited", "ahead");
  }

  @Test
  void anApplicationWithManyReadsDoesNotKeepAnotherWaiting() {
    IntStream.range(0, 100).forEach(read -> add("hog", "hog"));
    add("small", "small");

    runAll();

    assertThat(ran.indexOf("small")).isOne();
  }

  private void runAll() {
    while (!started.isEmpty()) {
      assertThat(started).hasSize(1);
      started.remove().run();
    }
  }

  private DiskQueue.Job add(String app, String name) {
    DiskQueue.Job job = mock(DiskQueue.Job.class);
    doAnswer(call -> ran.add(name)).when(job).run();
    queue.add(original(app), job);
    return job;
  }

  private static Original original(String app) {
    return new Original(app, "user", 1, "/data1/yarn", "file.out");
  }
}
