package io.spillway.agent.file;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.agent.client.AppDirs;
import io.spillway.protocol.Fault;
import io.spillway.protocol.Kind;
import io.spillway.protocol.MoveOrder;
import io.spillway.protocol.Placement;
import io.spillway.protocol.PlacementService;
import io.spillway.store.Stamp;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Moves the application's cold output to hard disks when the service asks. The agent does it since
 * the copy must be its user's. A moved file never returns to flash. One thread calls this class,
 * except for {@link #finish}.
 */
public final class Mover {
  /** Between reports on whether the JVM is busy, which only a pause in copying can tell. */
  private static final long MAX_SPELL_NANOS = SECONDS.toNanos(5);

  /**
   * A shuffle service that has just followed the old link is given this long to open its target.
   */
  private static final long GRACE_NANOS = MILLISECONDS.toNanos(200);

  /**
   * What failed one move will most likely fail the next, after copying a whole file for nothing.
   */
  private static final long REST_AFTER_FAILURE_NANOS = SECONDS.toNanos(30);

  private final Placer placer;
  private final PlacementService service;
  private final List<Outputs> engines;

  // This object's lock guards these three.
  private final Map<File, Long> replacedAt = new LinkedHashMap<>();
  private @Nullable File unfinishedCopy;
  private boolean finished;

  private long restingUntil = System.nanoTime();

  public Mover(Placer placer, List<Outputs> engines) {
    this.placer = placer;
    this.service = placer.client.service;
    this.engines = engines;
  }

  public void moveWhatIsCold(boolean busy) {
    deleteReplaced();
    boolean knowsLastUse = false;
    for (Outputs outputs : engines) {
      knowsLastUse |= outputs.knowsLastUse();
      if (busy) {
        outputs.jvmIsBusy();
      }
    }
    MoveOrder order = service.poll(busy, knowsLastUse);
    for (Outputs outputs : engines) {
      if (order != null && !order.isNone() && outputs.knowsLastUse() == knowsLastUse) {
        order = obey(order, outputs);
      }
    }
  }

  /**
   * Called as the JVM ends, which a task's often does in mid-move. It leaves each file in one
   * place.
   */
  public synchronized void finish() throws InterruptedException {
    finished = true;
    if (unfinishedCopy != null) {
      Links.deleteStored(unfinishedCopy);
    }
    for (Map.Entry<File, Long> original : replacedAt.entrySet()) {
      NANOSECONDS.sleep(original.getValue() + GRACE_NANOS - System.nanoTime());
      Links.deleteStored(original.getKey());
    }
  }

  /** Returns the order that stands afterwards. */
  private @Nullable MoveOrder obey(MoveOrder first, Outputs outputs) {
    long start = System.nanoTime();
    if (start - restingUntil < 0) {
      return null;
    }
    MoveOrder order = first;
    for (File name : outputs.list(first)) {
      File stored = placer.links.target(name);
      if (stored == null
          || placer.dirs.volumeOf(stored.getPath()) != first.volume
          || !outputs.isCold(name, order.idleMillis)
          || placer.reads.isLost(name)) {
        continue;
      }
      if (!move(name, stored, first.volume, outputs.isOfDeparted(stored))) {
        restingUntil = System.nanoTime() + REST_AFTER_FAILURE_NANOS;
        return null;
      }
      deleteReplaced();
      order = service.poll(false, outputs.knowsLastUse());
      if (order == null
          || order.volume != first.volume
          || System.nanoTime() - start > MAX_SPELL_NANOS) {
        return null;
      }
    }
    return order;
  }

  /** Returns false if the file is still there, and could not be moved. */
  private boolean move(File name, File stored, int volume, boolean toItsName) {
    // Other JVMs of the application move files too. Closing any stream of the file ends the lock.
    try (FileChannel original =
        FileChannel.open(stored.toPath(), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      if (original.tryLock() != null && stored.equals(placer.links.target(name))) {
        move(name, stored, Channels.newInputStream(original), volume, toItsName);
      }
      return true;
    } catch (IOException e) {
      boolean goneMeanwhile = !stored.equals(placer.links.target(name));
      if (!goneMeanwhile && !(e instanceof ClosedByInterruptException)) {
        placer.diagnostics.fault(Fault.RESCUE_FAILED, "a move", e);
      }
      return goneMeanwhile;
    }
  }

  private void move(File name, File stored, InputStream original, int volume, boolean toItsName)
      throws IOException {
    long bytes = stored.length();
    long home = AppDirs.bit(placer.dirs.volumeOf(name.getPath()));
    Placement hdd = service.placeMove(bytes, placer.dirs.writableHdds() & (toItsName ? home : -1L));
    if (hdd == null) {
      return;
    }
    if (hdd.isNowhere()) {
      throw new IOException("No hard disk has room for " + stored);
    }
    String path = Stamp.removeFrom(requireNonNull(placer.dirs.relativePathOf(stored)));
    File copy =
        toItsName
            ? new File(name.getPath() + '.' + placer.dirs.unique())
            : placer.newStoredFile(hdd.volume, path, bytes);
    try {
      if (!begin(copy)) {
        return;
      }
      placer.leases.count(bytes);
      Copies.copy(stored, original, copy, bytes, false).close();
      placer.drives.check(stored);
      if (!switchTo(name, stored, copy, toItsName)) {
        Links.deleteStored(copy);
        return;
      }
    } catch (IOException e) {
      Links.deleteStored(copy);
      throw e;
    }
    service.moved(volume, hdd.volume, bytes);
    placer.diagnostics.debug("moved", Kind.OUTPUT, name, toItsName ? name : copy);
  }

  private synchronized boolean begin(File copy) {
    unfinishedCopy = copy;
    return !finished;
  }

  /** Returns false if the JVM is ending, and so the copy may have been deleted. */
  private synchronized boolean switchTo(File name, File stored, File copy, boolean toItsName)
      throws IOException {
    if (finished) {
      return false;
    }
    if (toItsName) {
      placer.links.replace(name, stored, copy);
    } else {
      placer.links.retarget(name, stored, copy);
      placer.deletes.moved(name, copy);
    }
    unfinishedCopy = null;
    replacedAt.put(stored, System.nanoTime());
    return true;
  }

  private synchronized void deleteReplaced() {
    for (Iterator<Map.Entry<File, Long>> all = replacedAt.entrySet().iterator(); all.hasNext(); ) {
      Map.Entry<File, Long> original = all.next();
      if (System.nanoTime() - original.getValue() > GRACE_NANOS) {
        Links.deleteStored(original.getKey());
        all.remove();
      }
    }
  }
}
