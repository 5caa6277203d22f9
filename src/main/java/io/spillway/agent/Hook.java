package io.spillway.agent;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** One change to a class's bytecode: a call to a static method of the agent's. */
abstract class Hook {
  static final int API = Opcodes.ASM9;

  private final @Nullable String method;
  private boolean required = true;

  /** Creates a hook for the methods of this name or name and descriptor, or for all if null. */
  Hook(@Nullable String method) {
    this.method = method;
  }

  /** Marks a hook whose site some versions lack, and which nothing else depends on. */
  final Hook optional() {
    required = false;
    return this;
  }

  final boolean isRequired() {
    return required;
  }

  boolean covers(String name, String descriptor) {
    return method == null || method.equals(name) || method.equals(name + descriptor);
  }

  /** The class's own fields and methods that the added code uses, as name and descriptor. */
  List<String> needs() {
    return Collections.emptyList();
  }

  /** Wraps a method's visitor, and adds this hook to {@code applied} if it finds its site. */
  abstract MethodVisitor weave(MethodVisitor next, Set<Hook> applied);
}
