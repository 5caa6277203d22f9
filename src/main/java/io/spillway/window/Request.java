package io.spillway.window;

import io.spillway.fetch.Block;
import io.spillway.fetch.Copy;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A fetch that has been started. Whichever answer comes first counts, so none need wait for
 * another.
 */
final class Request {
  final Original original;
  final Block block;
  final long startedAt = System.nanoTime();
  private final Consumer<@Nullable Copy> receiver;
  private final Set<Request> unanswered;

  // The planner guards these.
  @Nullable Output output;
  List<Window> windows = Collections.emptyList();

  /** Adds itself to the set, and leaves it when it is answered. */
  Request(
      Original original, Block block, Consumer<@Nullable Copy> receiver, Set<Request> unanswered) {
    this.original = original;
    this.block = block;
    this.receiver = receiver;
    this.unanswered = unanswered;
    unanswered.add(this);
  }

  boolean isAnswered() {
    return !unanswered.contains(this);
  }

  /** Has the reader read the original. */
  void decline() {
    if (unanswered.remove(this)) {
      receiver.accept(null);
    }
  }

  /** Returns false if it is too late. */
  boolean answer(Copy copy) {
    boolean inTime = unanswered.remove(this);
    if (inTime) {
      receiver.accept(copy);
    }
    return inTime;
  }
}
