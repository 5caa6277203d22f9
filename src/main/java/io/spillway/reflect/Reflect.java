package io.spillway.reflect;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Reaches into an engine's objects, whose classes Spillway cannot link against. What is missing is
 * thrown as an {@link IllegalStateException}.
 */
public final class Reflect {
  /** The members that have been looked up in each class, since some are used for every fetch. */
  private static final ClassValue<Members> MEMBERS =
      new ClassValue<Members>() {
        @Override
        protected Members computeValue(Class<?> type) {
          return new Members();
        }
      };

  private static final class Members {
    final Map<String, Field> fields = new ConcurrentHashMap<>();
    final Map<String, List<Method>> methods = new ConcurrentHashMap<>();
  }

  private Reflect() {}

  /**
   * Calls the method of this name that takes these arguments. The receiver of a static method is
   * its class. The engine's own IOException is passed on, and any other failure is ours.
   */
  public static Object call(Object receiver, String name, @Nullable Object... arguments)
      throws IOException {
    Class<?> owner = receiver instanceof Class ? (Class<?>) receiver : receiver.getClass();
    try {
      for (Method method : methods(owner, name)) {
        if (takes(method.getParameterTypes(), arguments)) {
          return method.invoke(receiver, arguments);
        }
      }
      throw new IllegalStateException(owner.getName() + " has no fitting method " + name);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof IOException) {
        throw (IOException) e.getCause();
      }
      throw new IllegalStateException(e.getCause());
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Calls a public method that takes nothing, and returns the class of this name. Unlike {@link
   * #call}, it works for a class whose other methods name classes that are missing.
   */
  public static Object get(Object receiver, String name, String resultClass) {
    Class<?> owner = receiver instanceof Class ? (Class<?>) receiver : receiver.getClass();
    MethodType type = MethodType.methodType(classBeside(owner, resultClass));
    try {
      MethodHandle method =
          receiver instanceof Class
              ? MethodHandles.lookup().findStatic(owner, name, type)
              : MethodHandles.lookup().bind(receiver, name, type);
      return method.invokeWithArguments();
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** Makes an object with the public constructor that takes just this argument. */
  public static Object create(Class<?> type, Object argument) {
    try {
      for (Constructor<?> constructor : type.getConstructors()) {
        if (takes(constructor.getParameterTypes(), argument)) {
          return constructor.newInstance(argument);
        }
      }
      throw new NoSuchMethodException(type.getName() + '(' + argument.getClass().getName() + ')');
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Reads a field that the object's class declares or inherits. */
  public static Object field(Object owner, String name) {
    try {
      return fieldOf(owner.getClass(), name).get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  public static void set(Object owner, String name, Object value) {
    try {
      fieldOf(owner.getClass(), name).set(owner, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Throws unless the class has a method with this name and this many parameters. */
  public static void requireMethod(Class<?> owner, String name, int parameters) {
    for (Method method : methods(owner, name)) {
      if (method.getParameterCount() == parameters) {
        return;
      }
    }
    throw new IllegalStateException(owner.getName() + " has no method " + name);
  }

  public static boolean hasMethod(Class<?> owner, String name) {
    return !methods(owner, name).isEmpty();
  }

  public static boolean hasField(Class<?> owner, String name) {
    return findField(owner, name) != null;
  }

  /** The object's class, or the first of its superclasses, whose name ends thus. */
  public static @Nullable Class<?> ancestor(Object object, String nameEnd) {
    Class<?> type = object.getClass();
    while (type != null && !type.getName().endsWith(nameEnd)) {
      type = type.getSuperclass();
    }
    return type;
  }

  /** Loads a class with the loader of another. */
  public static Class<?> classBeside(Class<?> neighbour, String name) {
    try {
      return Class.forName(name, false, neighbour.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Field fieldOf(Class<?> owner, String name) {
    Field found = findField(owner, name);
    if (found == null) {
      throw new IllegalStateException(owner.getName() + " has no field " + name);
    }
    return found;
  }

  private static @Nullable Field findField(Class<?> owner, String name) {
    Map<String, Field> known = MEMBERS.get(owner).fields;
    Field found = known.get(name);
    for (Class<?> type = owner; found == null && type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        // Scala 2.11 puts the name of its class before that of a field which closures use.
        if (field.getName().equals(name) || field.getName().endsWith("$$" + name)) {
          field.setAccessible(true);
          known.put(name, field);
          found = field;
        }
      }
    }
    return found;
  }

  private static List<Method> methods(Class<?> owner, String name) {
    Map<String, List<Method>> known = MEMBERS.get(owner).methods;
    List<Method> found = known.get(name);
    if (found == null) {
      found = new ArrayList<>();
      for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
        for (Method method : type.getDeclaredMethods()) {
          if (method.getName().equals(name)) {
            method.setAccessible(true);
            found.add(method);
          }
        }
      }
      known.put(name, found);
    }
    return found;
  }

  private static boolean takes(Class<?>[] parameters, @Nullable Object... arguments) {
    boolean fits = parameters.length == arguments.length;
    for (int at = 0; fits && at < parameters.length; at++) {
      Object argument = arguments[at];
      fits =
          parameters[at].isPrimitive()
              ? argument instanceof Number || argument instanceof Boolean
              : argument == null || parameters[at].isInstance(argument);
    }
    return fits;
  }
}
