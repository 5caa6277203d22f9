package io.spillway.window;

import java.io.IOException;

/** Brings a large block into the page cache, and then lets its reader read the original. */
final class Warming implements DiskQueue.Job {
  /** Of a huge block only the start is read, so that other readers get their turns. */
  private static final long MAX_BYTES = 16 << 20;

  private final Request request;
  private final HddReader reader;

  Warming(Request request, HddReader reader) {
    this.request = request;
    this.reader = reader;
  }

  @Override
  public void run() {
    try {
      if (!request.isAnswered()) {
        reader.warm(
            request.original, request.block.offset, Math.min(request.block.length, MAX_BYTES));
      }
    } catch (IOException e) {
      // The reader finds out for itself.
    } finally {
      request.decline();
    }
  }

  @Override
  public void cancel() {
    request.decline();
  }
}
