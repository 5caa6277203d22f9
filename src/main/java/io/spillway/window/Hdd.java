package io.spillway.window;

import java.util.function.Consumer;

/** The threads that work for one hard disk, so that a hung disk holds up no other. */
final class Hdd {
  /** Two keep up with a disk's windows even while flash is busy. */
  private static final int SERVING_THREADS = 2;

  /** Looks at outputs, and reads their windows. */
  final Lane fetches;

  final DiskQueue queue;
  private final Lane reads;

  Hdd(int volume, Consumer<Throwable> failures) {
    fetches = new Lane("fetch-" + volume, SERVING_THREADS, failures);
    reads = new Lane("read-" + volume, DiskQueue.MAX_THREADS, failures);
    queue = new DiskQueue(reads);
  }

  void close() {
    fetches.close();
    reads.close();
  }
}
