package io.spillway.agent;

import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Leases for paths that were allocated and that no hooked stream has opened. Some never are, being
 * written by user code. Their files are watched, and their leases end when they stop growing.
 */
final class Allocations {
  private static final int MAX_WAITING = 512;

  private static final int MAX_IDLE_WATCHES = 60;

  private final Map<String, Waiting> waiting = new LinkedHashMap<>();

  private static final class Waiting {
    final Lease lease;
    long seenBytes;
    int idleWatches;

    Waiting(Lease lease) {
      this.lease = lease;
    }
  }

  synchronized void add(String path, Lease lease) {
    Waiting replaced = waiting.put(path, new Waiting(lease));
    if (replaced == null && waiting.size() > MAX_WAITING) {
      replaced = waiting.remove(waiting.keySet().iterator().next());
    }
    if (replaced != null) {
      replaced.lease.leave();
    }
  }

  /** The lease for a file being opened. Callers add suffixes to the names that they allocate. */
  synchronized @Nullable Lease claim(String path) {
    int nameStart = path.lastIndexOf('/') + 1;
    for (int end = path.length(); end > nameStart && !waiting.isEmpty(); end--) {
      Waiting found = waiting.remove(path.substring(0, end));
      if (found != null) {
        return found.lease;
      }
    }
    return null;
  }

  /** To be called about once a second. */
  void watch() {
    List<String> paths;
    synchronized (this) {
      paths = new ArrayList<>(waiting.keySet());
    }
    for (String path : paths) {
      File file = new File(path);
      observe(path, file.isFile() ? file.length() : 0);
    }
  }

  private synchronized void observe(String path, long bytes) {
    Waiting entry = waiting.get(path);
    if (entry == null) {
      return;
    }
    if (bytes > entry.seenBytes) {
      entry.lease.settle(bytes - entry.seenBytes, 0);
      entry.seenBytes = bytes;
      entry.idleWatches = 0;
    } else if (bytes < entry.seenBytes || ++entry.idleWatches > MAX_IDLE_WATCHES) {
      waiting.remove(path);
      entry.lease.leave();
    }
  }
}
