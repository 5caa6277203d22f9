package io.spillway.window;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One large read of an output, which fills adjoining windows. The planner guards its lists. */
final class Load implements DiskQueue.Job {
  final Original original;
  final Output output;
  final List<Window> windows = new ArrayList<>();
  final List<Request> waiting = new ArrayList<>();
  private final Planner planner;
  private final HddReader reader;
  private final WindowStore store;

  Load(Original original, Output output, Planner planner, HddReader reader, WindowStore store) {
    this.original = original;
    this.output = output;
    this.planner = planner;
    this.reader = reader;
    this.store = store;
  }

  @Override
  public void run() {
    List<Window> written = new ArrayList<>();
    boolean tried = planner.isWanted(this);
    try {
      if (tried) {
        long start = windows.get(0).start;
        int length = (int) (windows.get(windows.size() - 1).end() - start);
        reader.read(original, output, start, length, bytes -> write(bytes, written));
      }
    } catch (IOException e) {
      // The output is gone or the drive is full or dead. Readers find out for themselves.
    } finally {
      planner.loaded(this, written, tried);
    }
  }

  @Override
  public void cancel() {
    planner.loaded(this, Collections.emptyList(), false);
  }

  private void write(ByteBuffer bytes, List<Window> written) throws IOException {
    if (!original.version().isSameAs(output.version)) {
      throw new IOException("The output changed while it was read");
    }
    for (Window window : windows) {
      WindowFiles files = store.on(window.volume);
      ByteBuffer part = bytes.slice();
      part.limit(window.length);
      bytes.position(bytes.position() + window.length);
      window.id = files.newId();
      try {
        files.write(window.id, part);
      } catch (IOException e) {
        files.delete(window.id);
        throw e;
      }
      written.add(window);
    }
  }
}
