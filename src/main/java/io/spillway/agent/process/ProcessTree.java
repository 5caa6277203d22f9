package io.spillway.agent.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Set;

/** This JVM and the processes that it has started, as /proc shows them. */
public final class ProcessTree {
  public static final String SELF = "self";

  private static final String WRITTEN = "\nwrite_bytes: ";

  /** A job may start any number of processes, and each costs a few reads. */
  private static final int MAX_PROCESSES = 1024;

  private ProcessTree() {}

  /** Whether this kernel lists the children of a process. */
  public static boolean showsChildren() {
    return new File("/proc/thread-self/children").exists();
  }

  public static Set<String> descendants() {
    Set<String> found = new LinkedHashSet<>();
    Deque<String> parents = new ArrayDeque<>(Collections.singleton(SELF));
    while (!parents.isEmpty() && found.size() < MAX_PROCESSES) {
      String parent = parents.remove();
      String[] threads = new File("/proc/" + parent + "/task").list();
      for (String thread : threads == null ? new String[0] : threads) {
        for (String child : read(parent, "task/" + thread + "/children").split(" ", -1)) {
          if (!child.isEmpty() && found.add(child)) {
            parents.add(child);
          }
        }
      }
    }
    return found;
  }

  /**
   * What a process, and the children that it has waited for, have written to files on disks. It is
   * -1 for a process that has ended.
   */
  public static long writtenBytes(String process) {
    String io = read(process, "io");
    int start = io.indexOf(WRITTEN) + WRITTEN.length();
    return start < WRITTEN.length()
        ? -1
        : Long.parseLong(io.substring(start, io.indexOf('\n', start)));
  }

  /** Whether a process has this dir open, or one under it. Takes a path without links. */
  public static boolean isWalking(String process, Path dir) {
    String[] descriptors = new File("/proc/" + process + "/fd").list();
    for (String descriptor : descriptors == null ? new String[0] : descriptors) {
      Path open = Paths.get("/proc", process, "fd", descriptor);
      try {
        if (Files.readSymbolicLink(open).startsWith(dir) && Files.isDirectory(open)) {
          return true;
        }
      } catch (IOException ended) {
        return false;
      }
    }
    return false;
  }

  /** The fields of a process's stat file that follow its name, or none if it has ended. */
  public static String[] statOf(String process) {
    String stat = read(process, "stat");
    return stat.isEmpty()
        ? new String[0]
        : stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
  }

  // A stream, since a channel would fail if the task's thread had been interrupted.
  private static String read(String process, String file) {
    try (FileInputStream in = new FileInputStream("/proc/" + process + '/' + file)) {
      StringBuilder text = new StringBuilder();
      byte[] buffer = new byte[512];
      for (int count; (count = in.read(buffer)) > 0; ) {
        text.append(new String(buffer, 0, count, US_ASCII));
      }
      return text.toString();
    } catch (IOException ended) {
      return "";
    }
  }
}
