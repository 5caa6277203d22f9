package io.spillway.nodemanager.support;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

/** Reaches the private fields of YARN and of its services. */
public final class Fields {
  private Fields() {}

  public static Field of(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  /** Makes an object of a subclass share all the state of an original, so that it can stand in. */
  public static void copy(Object original, Object standIn) throws IllegalAccessException {
    for (Field field : original.getClass().getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        field.setAccessible(true);
        field.set(standIn, field.get(original));
      }
    }
  }
}
