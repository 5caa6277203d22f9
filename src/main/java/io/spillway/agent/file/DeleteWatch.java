package io.spillway.agent.file;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.spillway.protocol.Kind;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Frees the files of engines that delete names in ways that are not hooked, once a name is gone.
 */
public final class DeleteWatch {
  /** Each look is a system call, and a round is made every second. */
  private static final int MAX_LOOKS_IN_ROUND = 10_000;

  private final Placer placer;
  private final Map<File, Watched> files = new ConcurrentHashMap<>();
  private Iterator<Watched> next = Collections.emptyIterator();

  /** A file whose name was still there at the last look. */
  public static final class Watched {
    public final File name;
    public final Kind kind;

    /** Dropped at the first look after it has been closed. */
    private @Nullable PlacedStream writer;

    private File stored;
    private long length;

    Watched(NewFile file, PlacedStream writer) {
      name = file.name;
      kind = file.kind;
      this.writer = writer;
      stored = writer.path();
    }

    /** Null once it has been closed. */
    public synchronized @Nullable PlacedStream writer() {
      if (writer != null && writer.isClosed()) {
        stored = writer.path();
        length = writer.length();
        writer = null;
      }
      return writer;
    }

    /** How long it was when it was closed. */
    public synchronized long length() {
      return length;
    }
  }

  DeleteWatch(Placer placer) {
    this.placer = placer;
  }

  /** Opens a file as {@link Placer#open} does, and watches its name. */
  public @Nullable PlacedStream open(NewFile file, long hintBytes) throws IOException {
    PlacedStream out = placer.open(file, hintBytes, false);
    if (out != null) {
      files.put(file.name, new Watched(file, out));
    }
    return out;
  }

  public @Nullable Watched find(File name) {
    return files.get(name);
  }

  public Collection<Watched> all() {
    return files.values();
  }

  void moved(File name, File copy) {
    Watched file = files.get(name);
    if (file != null && file.writer() == null) {
      synchronized (file) {
        file.stored = copy;
      }
    }
  }

  public synchronized void sweep() {
    if (!next.hasNext()) {
      next = files.values().iterator();
    }
    for (int looks = 0; looks < MAX_LOOKS_IN_ROUND && next.hasNext(); looks++) {
      Watched file = next.next();
      if (file.writer() == null && Files.notExists(file.name.toPath(), NOFOLLOW_LINKS)) {
        files.remove(file.name, file);
        free(file);
      }
    }
  }

  private void free(Watched file) {
    if (!file.stored.equals(file.name)) {
      placer.links.delete(file.stored, file.kind);
    } else {
      placer.client.service.freed(
          file.kind, placer.dirs.volumeOf(file.name.getPath()), file.length());
    }
  }
}
