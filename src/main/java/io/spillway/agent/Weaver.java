package io.spillway.agent;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;

/** Applies hooks to one class. Methods that no hook covers are copied without being parsed. */
final class Weaver extends ClassVisitor {
  /** The most that any hook adds to a method's operand stack. */
  private static final int EXTRA_STACK = 6;

  private final List<Hook> hooks;
  private final Set<Hook> applied = new HashSet<>();
  private final Set<String> members = new HashSet<>();

  private Weaver(ClassWriter writer, List<Hook> hooks) {
    super(Hook.API, writer);
    this.hooks = hooks;
  }

  /** Returns null if a required hook does not fit the class. */
  static byte @Nullable [] weave(byte[] original, List<Hook> hooks) {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    Weaver weaver = new Weaver(writer, hooks);
    reader.accept(weaver, 0);
    for (Hook hook : hooks) {
      if ((hook.isRequired() && !weaver.applied.contains(hook))
          || !weaver.members.containsAll(hook.needs())) {
        return null;
      }
    }
    return writer.toByteArray();
  }

  @Override
  public FieldVisitor visitField(
      int access, String name, String descriptor, String signature, Object value) {
    members.add(name + descriptor);
    return super.visitField(access, name, descriptor, signature, value);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    members.add(name + descriptor);
    MethodVisitor plain = super.visitMethod(access, name, descriptor, signature, exceptions);
    MethodVisitor hooked = plain;
    for (Hook hook : hooks) {
      if (hook.covers(name, descriptor)) {
        hooked = hook.weave(hooked, applied);
      }
    }
    if (hooked == plain) {
      return plain;
    }
    return new MethodVisitor(Hook.API, hooked) {
      @Override
      public void visitMaxs(int maxStack, int maxLocals) {
        super.visitMaxs(maxStack + EXTRA_STACK, maxLocals);
      }
    };
  }
}
