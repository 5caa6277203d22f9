package io.spillway.nodemanager;

import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.util.DiskChecker.DiskErrorException;
import org.apache.hadoop.util.DiskValidator;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;
import org.jspecify.annotations.Nullable;

/** Where Spillway reaches into the NodeManager's private fields. */
final class YarnDirs {
  private final LocalDirsHandlerService handler;
  private final Map<File, String> unusable = new ConcurrentHashMap<>();

  YarnDirs(LocalDirsHandlerService handler) {
    this.handler = handler;
  }

  void replaceAllocator(Function<LocalDirAllocator, LocalDirAllocator> wrap)
      throws ReflectiveOperationException {
    Field allocator = field(LocalDirsHandlerService.class, "localDirsAllocator");
    allocator.set(handler, wrap.apply((LocalDirAllocator) allocator.get(handler)));
  }

  /** Makes YARN's own disk check fail the dirs that {@link #report} calls unusable. */
  void joinDiskCheck() throws ReflectiveOperationException {
    Object dirs = field(LocalDirsHandlerService.class, "localDirs").get(handler);
    Field validator = field(dirs.getClass(), "diskValidator");
    DiskValidator stock = (DiskValidator) validator.get(dirs);
    DiskValidator ours =
        dir -> {
          String why = unusable.get(dir);
          if (why != null) {
            throw new DiskErrorException(why);
          }
          stock.checkStatus(dir);
        };
    validator.set(dirs, ours);
  }

  /** Says why a dir is unusable, or with null that it no longer is, and has YARN check at once. */
  synchronized void report(String dir, @Nullable String why) throws ReflectiveOperationException {
    String before = why == null ? unusable.remove(new File(dir)) : unusable.put(new File(dir), why);
    if (!Objects.equals(before, why)) {
      checkNow();
    }
  }

  synchronized void checkNow() throws ReflectiveOperationException {
    Method check = LocalDirsHandlerService.class.getDeclaredMethod("checkDirs");
    check.setAccessible(true);
    check.invoke(handler);
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
