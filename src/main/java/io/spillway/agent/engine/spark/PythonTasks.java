package io.spillway.agent.engine.spark;

import io.spillway.agent.file.Mounting;
import io.spillway.agent.file.Placer;
import io.spillway.protocol.Fault;
import io.spillway.reflect.Reflect;
import java.io.File;
import java.io.IOException;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Follows the tasks that run Python in this executor, and looks after their dirs while they do. */
final class PythonTasks {
  /** A worker writes tens of megabytes in this time at most. */
  private static final long LOOK_MILLIS = 100;

  private static final int LOOKS_IN_SWEEP = 10;

  private static final String ENVIRONMENT = "org.apache.spark.SparkEnv";

  private final Placer placer;
  private final Class<?> taskContext;
  private final PythonDirs dirs;
  private final Lock turn = new ReentrantLock();

  /** By their contexts. */
  private final Map<Object, Task> running = new ConcurrentHashMap<>();

  /** The drives of all running tasks, which are looked at for every row. */
  private volatile Mounting[] inUse = {};

  private static final class Task {
    /** Older Javas give a file's time in whole seconds. */
    final long sinceMillis = System.currentTimeMillis() - 1000;

    /** Those that it may have spilled to. */
    final Set<Mounting> drives = ConcurrentHashMap.newKeySet();
  }

  /** Takes any of Spark's classes. */
  PythonTasks(Placer placer, Class<?> spark) throws IOException {
    this.placer = placer;
    taskContext = Reflect.classBeside(spark, "org.apache.spark.TaskContext");
    Object environment = Reflect.get(Reflect.classBeside(spark, ENVIRONMENT), "get", ENVIRONMENT);
    Object disks =
        Reflect.call(
            Reflect.get(environment, "blockManager", "org.apache.spark.storage.BlockManager"),
            "diskBlockManager");
    Object memory =
        Reflect.call(
            Reflect.get(environment, "conf", "org.apache.spark.SparkConf"),
            "getSizeAsMb",
            "spark.python.worker.memory",
            "512m");
    dirs = new PythonDirs(placer, (File[]) Reflect.call(disks, "localDirs"), (Long) memory << 20);
    Thread watcher = new Thread(this::watch, "spillway-python");
    watcher.setDaemon(true);
    watcher.setContextClassLoader(null);
    watcher.start();
  }

  /** Called on a task's thread before it gets a worker. */
  void starting() throws IOException {
    Object task = Reflect.call(taskContext, "get");
    if (task == null) {
      return;
    }
    turn.lock();
    try {
      countSpills();
      dirs.beforeTask(running.size() + (running.containsKey(task) ? 0 : 1));
    } finally {
      running.putIfAbsent(task, new Task());
      noteDrive();
      turn.unlock();
    }
  }

  /**
   * Fails this thread's task if a drive that it may have spilled to is lost. Python takes the end
   * of a short file for the end of its rows.
   */
  void requireWholeSpills() throws IOException {
    for (Mounting drive : inUse) {
      Object context = drive.isLost() ? Reflect.call(taskContext, "get") : null;
      Task task = context == null ? null : running.get(context);
      if (task != null && task.drives.contains(drive)) {
        throw new IOException(
            "Python's spills were lost: their drive has failed or been mounted again");
      }
    }
  }

  private void watch() {
    for (long looks = 1; ; looks++) {
      try {
        Thread.sleep(LOOK_MILLIS);
        boolean sweeping = looks % LOOKS_IN_SWEEP == 0;
        if (sweeping || !running.isEmpty()) {
          look(sweeping);
        }
      } catch (InterruptedException e) {
        // The job may interrupt every thread.
      } catch (Throwable e) {
        // An uncaught error would end the executor.
        placer.fault(Fault.HOOK_THREW, "the watch on Python's dirs", e);
      }
    }
  }

  private void look(boolean sweeping) throws IOException {
    turn.lock();
    try {
      countSpills();
      noteDrive();
      if (sweeping) {
        dirs.sweep();
      }
    } finally {
      turn.unlock();
    }
  }

  private void countSpills() throws IOException {
    dirs.look(
        running.size(),
        running.values().stream().mapToLong(task -> task.sinceMillis).min().orElse(Long.MAX_VALUE));
    forgetEnded();
  }

  private void forgetEnded() throws IOException {
    int before = running.size();
    for (Iterator<Object> tasks = running.keySet().iterator(); tasks.hasNext(); ) {
      if ((Boolean) Reflect.call(tasks.next(), "isCompleted")) {
        tasks.remove();
      }
    }
    if (running.size() < before) {
      dirs.tasksEnded(before - running.size(), running.size());
    }
  }

  private void noteDrive() {
    Set<Mounting> all = new HashSet<>();
    for (Task task : running.values()) {
      task.drives.addAll(dirs.mountings());
      all.addAll(task.drives);
    }
    inUse = all.toArray(new Mounting[0]);
  }
}
