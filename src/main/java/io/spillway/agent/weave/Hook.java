package io.spillway.agent.weave;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One place in an engine's class, and the static method of ours that is called there.
 *
 * <p>That method takes the values of the place, with every type from outside the JDK as Object. It
 * returns the result, boxed if that is a primitive and as any Object if there is none. If it
 * returns null, or fails, the engine does what it would have done without us: see {@link Bridge}.
 */
public final class Hook {
  enum Site {
    INSTEAD_OF_CALL,
    AFTER_CALL,
    FIELD_READ,
    RETURN,
    ENTRY,
    EXIT
  }

  final Site site;

  /** Our method, as "package/Class.method", so that its class is loaded only when it is called. */
  final String target;

  private final @Nullable String method;
  private final List<String> members;
  private boolean optional;

  /**
   * The method, with or without a descriptor, that a class must have for the hook to be required.
   */
  private @Nullable String condition;

  private Hook(@Nullable String method, Site site, String target, String... members) {
    this.method = method;
    this.site = site;
    this.target = target;
    this.members = Arrays.asList(members);
  }

  /**
   * Calls the target in place of any of these callees, each written as "owner.name(descriptor)". A
   * receiver becomes the first argument.
   *
   * @param method the name, with or without a descriptor, of the methods to look in; null for all
   */
  public static Hook insteadOf(@Nullable String method, String target, String... callees) {
    return new Hook(method, Site.INSTEAD_OF_CALL, target, callees);
  }

  /** Passes what any of these callees returns through the target. */
  public static Hook after(@Nullable String method, String target, String... callees) {
    return new Hook(method, Site.AFTER_CALL, target, callees);
  }

  /** Passes the value of the field with this name through the target, each time that it is read. */
  public static Hook onRead(String method, String target, String field) {
    return new Hook(method, Site.FIELD_READ, target, field);
  }

  /** Passes the object that the method returns through the target. */
  public static Hook onReturn(String method, String target) {
    return new Hook(method, Site.RETURN, target);
  }

  /**
   * Starts an instance method by showing the target its receiver, and its first argument if that is
   * an object or a boolean, or else null.
   */
  public static Hook onEntry(String method, String target) {
    return new Hook(method, Site.ENTRY, target);
  }

  /** Calls the target, which takes nothing, when a method returns normally. */
  public static Hook onExit(String method, String target) {
    return new Hook(method, Site.EXIT, target);
  }

  /** Marks a hook whose place some versions lack, and which nothing else depends on. */
  public Hook optional() {
    optional = true;
    return this;
  }

  /** Marks a hook that only the versions with this method need, if they have the class at all. */
  public Hook requiredWith(String method) {
    condition = method;
    return this;
  }

  boolean isOptional() {
    return optional;
  }

  boolean needsItsClass() {
    return !optional && condition == null;
  }

  /** Takes the class's methods, each with and without its descriptor. */
  boolean isRequiredAmong(Set<String> methods) {
    return !optional && (condition == null || methods.contains(condition));
  }

  boolean covers(String name, String descriptor) {
    return method == null || method.equals(name) || method.equals(name + descriptor);
  }

  boolean matches(Site found, String member) {
    return site == found && members.contains(member);
  }

  @Override
  public String toString() {
    return target + " at " + site + ' ' + members + (method == null ? "" : " in " + method);
  }
}
