package io.spillway.agent.engine.toy;

import com.google.common.io.ByteStreams;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.ToLongBiFunction;

/** The whole of a made-up engine, which knows nothing of Spillway. */
public final class ToyRuntime implements ToLongBiFunction<File, Integer> {
  /** Writes a run of this many megabytes, and returns how many bytes it reads back. */
  @Override
  public long applyAsLong(File run, Integer megabytes) {
    try {
      try (OutputStream out = new FileOutputStream(run)) {
        for (int chunk = 0; chunk < 16 * megabytes; chunk++) {
          out.write(new byte[64 << 10]);
        }
      }
      try (InputStream in = new FileInputStream(run)) {
        return ByteStreams.exhaust(in);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
