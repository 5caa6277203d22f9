package io.spillway.testing;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;

/** Steps that undo what has been set up, run last first, also when the JVM is told to end. */
public final class Undo implements AutoCloseable {
  private final Deque<Signals.Action> steps = new ArrayDeque<>();

  private Undo() {}

  public static Undo atExit() {
    Undo root = new Undo();
    Runtime.getRuntime().addShutdownHook(new Thread(root::close));
    return root;
  }

  /** Steps that may be run early, and at the latest with these. */
  public Undo nested() {
    Undo nested = new Undo();
    add(nested::close);
    return nested;
  }

  public synchronized void add(Signals.Action step) {
    steps.push(step);
  }

  public <T extends AutoCloseable> T closing(T resource) {
    add(resource::close);
    return resource;
  }

  public void unmount(Path dir) {
    add(() -> Processes.run("umount", "--lazy", dir));
  }

  public void delete(Path dir) {
    add(() -> Processes.run("rm", "-rf", "--one-file-system", dir));
  }

  @Override
  public synchronized void close() {
    while (!steps.isEmpty()) {
      try {
        steps.pop().run();
      } catch (Exception e) {
        System.err.println("Could not clean up: " + e);
      }
    }
  }
}
