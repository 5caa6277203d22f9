package io.spillway.nodemanager.disks;

import static java.util.Objects.requireNonNull;

import io.spillway.nodemanager.support.Fields;
import io.spillway.store.Stamp;
import io.spillway.store.Store;
import io.spillway.volume.WriteTest;
import io.spillway.window.ReadAhead;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Paths;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;
import org.apache.hadoop.yarn.server.nodemanager.SpillwayDirectoryCollection;

/** Puts Spillway's allocator and disk check into the NodeManager, and takes them out again. */
public final class YarnDirs {
  /** What YARN does with a dir. */
  enum Standing {
    GOOD,
    /** It is read and cleaned, and given to no new container. YARN calls this full. */
    CLOSED,
    FAILED
  }

  private final LocalDirsHandlerService handler;
  private final Field allocator = Fields.of(LocalDirsHandlerService.class, "localDirsAllocator");
  private final Field collection = Fields.of(LocalDirsHandlerService.class, "localDirs");
  private final Method dirsChanged = method("updateDirsAfterTest");
  private final Method updateMetrics = method("updateMetrics");
  private final LocalDirAllocator stockAllocator;
  private final Object stockCollection;
  private final SpillwayDirectoryCollection dirs;

  /** Changes nothing, and throws unless all that will be needed is there. */
  public YarnDirs(LocalDirsHandlerService handler) throws ReflectiveOperationException {
    this.handler = handler;
    stockAllocator = (LocalDirAllocator) requireNonNull(allocator.get(handler));
    stockCollection = requireNonNull(collection.get(handler));
    dirs = new SpillwayDirectoryCollection(YarnDirs::isOurOwnDoing);
    Fields.copy(stockCollection, dirs);
  }

  public void attach(UnaryOperator<LocalDirAllocator> wrap) throws IllegalAccessException {
    collection.set(handler, dirs);
    allocator.set(handler, wrap.apply(stockAllocator));
  }

  public void detach() throws IllegalAccessException {
    allocator.set(handler, stockAllocator);
    collection.set(handler, stockCollection);
  }

  /** Says how YARN's disk checks are to treat a dir from now on, and why. */
  void object(String dir, Standing standing, String why) {
    if (standing == Standing.GOOD) {
      dirs.withdrawObjection(dir);
    } else {
      dirs.object(dir, standing == Standing.CLOSED, why);
    }
  }

  Standing standingOf(String dir) {
    if (handler.getLocalDirs().contains(dir)) {
      return Standing.GOOD;
    }
    return handler.getDiskFullLocalDirs().contains(dir) ? Standing.CLOSED : Standing.FAILED;
  }

  /** Checks this dir alone, since the operator may have turned YARN's checks of the others off. */
  void checkNow(String dir) throws ReflectiveOperationException {
    if (dirs.checkOnly(dir)) {
      dirsChanged.invoke(handler);
    }
    updateMetrics.invoke(handler);
  }

  /**
   * Hadoop 3.5 has an optional check that every file in a dir can be read. A link to a lost flash
   * drive fails it, and so can a window or the probe's short-lived dir. None of them says anything
   * about the disk.
   */
  private static boolean isOurOwnDoing(String complaint) {
    if (complaint.endsWith(WriteTest.DIR) || complaint.contains('/' + ReadAhead.DIR + '/')) {
      return true;
    }
    try {
      String target =
          Files.readSymbolicLink(Paths.get(complaint.replaceFirst("^Can not read ", "")))
              .toString();
      return Stamp.of(target) != null || target.contains('/' + Store.VERSION_1_DIR + '/');
    } catch (IOException | InvalidPathException e) {
      return false;
    }
  }

  private static Method method(String name) throws NoSuchMethodException {
    Method method = LocalDirsHandlerService.class.getDeclaredMethod(name);
    method.setAccessible(true);
    return method;
  }
}
