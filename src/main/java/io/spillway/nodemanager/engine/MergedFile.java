package io.spillway.nodemanager.engine;

import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A file into which Spark's shuffle service merges the pushed blocks of one partition. */
final class MergedFile {
  final Path name;
  final MergeLease batch;
  final FileChannel channel;

  /** Where its bytes are in the application's dir on flash, or null if they are at its name. */
  final @Nullable Path stored;

  final AtomicLong bytes = new AtomicLong();

  /** Whether it still counts as one of its lease's open files. Only the sweep touches it. */
  boolean open = true;

  MergedFile(Path name, MergeLease batch, FileChannel channel, @Nullable Path stored) {
    this.name = name;
    this.batch = batch;
    this.channel = channel;
    this.stored = stored;
  }

  void wrote(long count) {
    bytes.addAndGet(count);
    batch.wrote(count);
  }
}
