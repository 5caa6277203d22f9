package io.spillway.nodemanager;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.util.DiskChecker.DiskErrorException;
import org.apache.hadoop.util.DiskValidator;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;

/** Where Spillway reaches into the NodeManager's private fields. */
final class YarnDirs {
  /** What YARN does with a dir. */
  enum Standing {
    GOOD,
    /** It is read and cleaned, and given to no new container. YARN calls this full. */
    CLOSED,
    FAILED
  }

  private final LocalDirsHandlerService handler;
  private final Object collection;
  private final Field allocator = field(LocalDirsHandlerService.class, "localDirsAllocator");
  private final Field validator;
  private final Field errorDirs;
  private final LocalDirAllocator stockAllocator;
  private final DiskValidator stockValidator;
  private final List<String> fullDirs;
  private final Method check = LocalDirsHandlerService.class.getDeclaredMethod("checkDirs");
  private final Map<File, String> objections = new ConcurrentHashMap<>();
  private final Set<String> closed = ConcurrentHashMap.newKeySet();

  /** Changes nothing, and throws unless all that will be needed is there. */
  @SuppressWarnings("unchecked")
  YarnDirs(LocalDirsHandlerService handler) throws ReflectiveOperationException {
    this.handler = handler;
    collection = valueOf(field(LocalDirsHandlerService.class, "localDirs"), handler);
    validator = field(collection.getClass(), "diskValidator");
    errorDirs = field(collection.getClass(), "errorDirs");
    stockAllocator = (LocalDirAllocator) valueOf(allocator, handler);
    stockValidator = (DiskValidator) valueOf(validator, collection);
    fullDirs = (List<String>) valueOf(field(collection.getClass(), "fullDirs"), collection);
    check.setAccessible(true);
  }

  /** Replaces the allocator, and makes YARN's own disk check heed {@link #object}. */
  @SuppressWarnings("unchecked")
  void attach(Function<LocalDirAllocator, LocalDirAllocator> wrap) throws IllegalAccessException {
    errorDirs.set(collection, new ErrorDirs((List<String>) errorDirs.get(collection)));
    validator.set(collection, (DiskValidator) this::validate);
    allocator.set(handler, wrap.apply(stockAllocator));
  }

  void detach() throws IllegalAccessException {
    allocator.set(handler, stockAllocator);
    validator.set(collection, stockValidator);
    closed.clear();
  }

  /** Says how YARN's disk checks are to treat a dir from now on, and why. */
  void object(String dir, Standing standing, String why) {
    if (standing == Standing.GOOD) {
      objections.remove(new File(dir));
    } else {
      objections.put(new File(dir), why);
    }
    if (standing == Standing.CLOSED) {
      closed.add(dir);
    } else {
      closed.remove(dir);
    }
  }

  Standing standingOf(String dir) {
    if (handler.getLocalDirs().contains(dir)) {
      return Standing.GOOD;
    }
    return handler.getDiskFullLocalDirs().contains(dir) ? Standing.CLOSED : Standing.FAILED;
  }

  void checkNow() throws ReflectiveOperationException {
    check.invoke(handler);
  }

  private void validate(File dir) throws DiskErrorException {
    String why = objections.get(dir);
    if (why != null) {
      throw new DiskErrorException(why);
    }
    stockValidator.checkStatus(dir);
  }

  /** A validator can only fail a dir, which would hide the shuffle output on it. */
  private final class ErrorDirs extends CopyOnWriteArrayList<String> {
    private static final long serialVersionUID = 1;

    ErrorDirs(List<String> dirs) {
      super(dirs);
    }

    @Override
    public boolean add(String dir) {
      return closed.contains(dir) ? fullDirs.add(dir) : super.add(dir);
    }
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static Object valueOf(Field field, Object owner) throws IllegalAccessException {
    return requireNonNull(field.get(owner), field.getName());
  }
}
