package io.spillway.agent.file;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;

/** A file's stream whose reads all go through the one that takes an offset and a length. */
@SuppressWarnings("InputStreamSlowMultibyteRead") // Each subclass overrides that read.
abstract class FunnelledInput extends FileInputStream {
  FunnelledInput(File file) throws FileNotFoundException {
    super(file);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] bytes) throws IOException {
    return read(bytes, 0, bytes.length);
  }
}
