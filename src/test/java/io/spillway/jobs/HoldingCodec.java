package io.spillway.jobs;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import org.apache.hadoop.io.compress.CompressionInputStream;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.io.compress.DefaultCodec;

/** Hadoop's default codec, through which a test can hold a task in the middle of a file. */
public final class HoldingCodec extends DefaultCodec {
  private static final long SOME_BYTES = 100_000;

  @Override
  public CompressionOutputStream createOutputStream(OutputStream file, Compressor compressor)
      throws IOException {
    OutputStream held =
        new FilterOutputStream(file) {
          private long bytes;

          @Override
          public void write(byte[] buffer, int offset, int length) throws IOException {
            out.write(buffer, offset, length);
            if (bytes < SOME_BYTES && (bytes += length) >= SOME_BYTES) {
              writing().reached(getConf());
            }
          }
        };
    return super.createOutputStream(held, compressor);
  }

  @Override
  public CompressionInputStream createInputStream(InputStream file, Decompressor decompressor)
      throws IOException {
    InputStream held =
        new FilterInputStream(file) {
          private long bytes;

          @Override
          public int read(byte[] buffer, int offset, int length) throws IOException {
            int count = in.read(buffer, offset, length);
            if (bytes < SOME_BYTES && (bytes += count) >= SOME_BYTES && !isInProducer()) {
              Moment.READING_AN_OUTPUT.reached(getConf());
            }
            return count;
          }
        };
    return super.createInputStream(held, decompressor);
  }

  private static Moment writing() {
    if (!isInProducer()) {
      return Moment.WRITING_FETCHED_INPUT;
    }
    return isCalledBy("Merger") ? Moment.MERGING_SPILLS : Moment.WRITING_A_SPILL;
  }

  private static boolean isInProducer() {
    return isCalledBy("MapOutputBuffer") || isCalledBy("Sorter") || isCalledBy("KVWriter");
  }

  private static boolean isCalledBy(String name) {
    return Arrays.stream(new Throwable().getStackTrace())
        .anyMatch(frame -> frame.getClassName().contains(name));
  }
}
