package io.spillway.agent.engine.spark;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toSet;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.file.Mounting;
import io.spillway.agent.file.NativeSpace;
import io.spillway.agent.file.Placer;
import io.spillway.agent.process.Pause;
import io.spillway.agent.process.ProcessTree;
import io.spillway.protocol.Fault;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Puts the dirs that an executor's Python workers spill in on flash, and takes them off it before
 * it runs out. A worker writes at most its memory in one file, so while that much is free for each
 * task, the files under way can be finished. One thread at a time calls this class.
 */
final class PythonDirs {
  /** A worker's limit includes the interpreter, and it spills only after whole batches of rows. */
  private static final long MIN_FILE_BYTES = 32 << 20;

  /** Each switch pauses the workers. */
  private static final long STAY_ON_HDDS_NANOS = SECONDS.toNanos(10);

  private static final long ENDED = -1;

  private final Placer placer;
  private final List<SwitchedDir> dirs = new ArrayList<>();
  private final long fileBytes;
  private final int home;

  /** False if workers have used the dirs already, or could not be paused. */
  private final boolean switchable;

  /** What each worker that has spilled had written at the last look. */
  private final Map<String, Long> workers = new HashMap<>();

  private NativeSpace space;

  /** The spaces that the dirs have left, while running tasks may have files there. */
  private final List<NativeSpace> left = new ArrayList<>();

  private long askedAt = System.nanoTime();

  PythonDirs(Placer placer, File[] blockManagers, long workerMemoryBytes) {
    this.placer = placer;
    fileBytes = Math.max(MIN_FILE_BYTES, workerMemoryBytes);
    home = placer.dirs.volumeOf(blockManagers[0].getPath());
    boolean unused = !placer.dirs.isObserving() && ProcessTree.showsChildren();
    for (File blockManager : blockManagers) {
      File link = new File(blockManager, "python");
      unused &= placer.canPlace(link) && !link.exists();
      dirs.add(new SwitchedDir(link));
    }
    switchable = unused;
    space = ask(1, switchable);
    if (switchable) {
      pointAt(space);
    }
  }

  /** The drives that new files go to. */
  Set<Mounting> mountings() {
    return dirs.stream().map(SwitchedDir::mounting).filter(Objects::nonNull).collect(toSet());
  }

  /** Leaves a drive that cannot take another task, or returns to one that has room again. */
  void beforeTask(int tasks) {
    // Only a refusal tells workers that have never spilled that the drive is being drained.
    if (space.flash && !space.reserve(1)) {
      moveTo(NativeSpace.overflow(placer, home));
    } else if (space.flash) {
      leaveIfShort(tasks);
    } else if (switchable && System.nanoTime() - askedAt > STAY_ON_HDDS_NANOS) {
      NativeSpace offered = ask(tasks, true);
      if (offered.flash) {
        moveTo(offered);
      } else {
        offered.close();
        if (!mountings().equals(Collections.singleton(space.mounting))) {
          pointAt(space);
        }
      }
    }
  }

  /**
   * Counts what has been written since the last look by workers that have spilled since this time.
   */
  void look(int tasks, long sinceMillis) {
    for (SwitchedDir dir : dirs) {
      for (String worker : AppDirs.namesIn(dir.link)) {
        workers.putIfAbsent(worker, 0L);
      }
    }
    workers.replaceAll((worker, before) -> {
      long now = before == ENDED ? ENDED : ProcessTree.writtenBytes(worker);
      if (now > before && hasSpilled(worker, sinceMillis)) {
        placer.unseenWrites.measured(space, now - before);
      }
      return now;
    });
    if (tasks == 0) {
      space.reserveNothing();
    }
    leaveIfShort(tasks);
  }

  /** Workers delete many of their files while they are open, so what they hold is an estimate. */
  void tasksEnded(int ended, int stillRunning) {
    for (NativeSpace each : left) {
      each.holds(each.heldBytes() / (ended + stillRunning) * stillRunning);
    }
    space.holds(space.heldBytes() / (ended + stillRunning) * stillRunning);
    if (stillRunning == 0) {
      left.forEach(NativeSpace::close);
      left.clear();
    }
  }

  void sweep() {
    dirs.forEach(SwitchedDir::sweep);
  }

  /** A spill makes a file or a dir in one of its worker's dirs, and its cleanup deletes those. */
  private boolean hasSpilled(String worker, long sinceMillis) {
    for (SwitchedDir dir : dirs) {
      File own = new File(dir.link, worker);
      if (own.lastModified() >= sinceMillis
          || Arrays.stream(AppDirs.namesIn(own))
              .anyMatch(name -> new File(own, name).lastModified() >= sinceMillis)) {
        return true;
      }
    }
    return false;
  }

  private void leaveIfShort(int tasks) {
    // The rows of one key are gathered from all of a task's spills into one file.
    long needed = tasks * fileBytes + space.heldBytes();
    // Most jobs never spill, so room is promised only to those that do.
    boolean mayStay = space.heldBytes() > 0 ? space.reserve(needed) : space.hasFree(needed);
    if (space.flash && (!mayStay || dirs.stream().anyMatch(SwitchedDir::dangles))) {
      moveTo(NativeSpace.overflow(placer, home));
    }
  }

  private NativeSpace ask(int tasks, boolean mayUseFlash) {
    askedAt = System.nanoTime();
    return NativeSpace.place(placer, home, tasks * fileBytes, mayUseFlash);
  }

  private void moveTo(NativeSpace next) {
    askedAt = System.nanoTime();
    if (pointAt(next)) {
      space.reserveNothing();
      left.add(space);
      space = next;
    } else {
      next.close();
    }
  }

  /**
   * Returns false if the workers could not be paused. A dir whose hard disk fails stays as it is.
   */
  private boolean pointAt(NativeSpace next) {
    for (SwitchedDir dir : dirs) {
      step(
          dir,
          () ->
              dir.begin(
                  next.flash
                      ? next.newDir("python")
                      : new File(dir.link + "-" + placer.dirs.unique())));
    }
    try (Pause pause = Pause.ofDescendants()) {
      boolean still = pause != null && dirs.stream().noneMatch(SwitchedDir::isBeingWalked);
      if (still) {
        dirs.forEach(dir -> step(dir, () -> dir.finish(next.mounting)));
      }
      return still;
    } catch (IOException e) {
      placer.fault(Fault.RESCUE_FAILED, "a pause of Python's workers", e);
      return dirs.stream().anyMatch(dir -> next.mounting.equals(dir.mounting()));
    } finally {
      dirs.forEach(SwitchedDir::abandon);
    }
  }

  private interface Step {
    void run() throws IOException;
  }

  private void step(SwitchedDir dir, Step step) {
    try {
      step.run();
    } catch (IOException e) {
      dir.abandon();
      placer.fault(Fault.RESCUE_FAILED, "a switch of Python's dirs", e);
    }
  }
}
