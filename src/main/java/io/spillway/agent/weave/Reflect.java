package io.spillway.agent.weave;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Reaches into an engine's objects, whose classes the agent cannot link against. */
public final class Reflect {
  private Reflect() {}

  /**
   * Calls the method that has this name and this many parameters. The engine's own IOException is
   * passed on, and any other failure is the hook's.
   */
  public static Object call(Object receiver, String name, @Nullable Object... arguments)
      throws IOException {
    try {
      return method(receiver.getClass(), name, arguments.length).invoke(receiver, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof IOException) {
        throw (IOException) e.getCause();
      }
      throw new IllegalStateException(e.getCause());
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Makes an object with the public constructor that takes one string. */
  public static Object create(Class<?> type, String argument) {
    try {
      return type.getConstructor(String.class).newInstance(argument);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Reads a field that the object's own class declares. */
  public static Object field(Object owner, String name) {
    try {
      Field field = owner.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return field.get(owner);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Throws unless the class or a superclass has a method with this name and this many parameters.
   */
  public static Method method(Class<?> owner, String name, int parameters) {
    for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == parameters) {
          method.setAccessible(true);
          return method;
        }
      }
    }
    throw new IllegalStateException(owner.getName() + " has no method " + name);
  }
}
