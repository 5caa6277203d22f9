package io.spillway.agent.weave;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Applies hooks to one class. Methods that no hook covers are copied without being parsed. */
final class Weaver extends ClassVisitor {
  private static final int API = Opcodes.ASM9;

  /** The most that any hook adds to a method's operand stack. */
  private static final int EXTRA_STACK = 2;

  private final ClassReader reader;
  private final List<Hook> hooks;
  private final Set<Hook> applied = new HashSet<>();
  private final Set<String> methods = new HashSet<>();
  private final List<Bridge> bridges = new ArrayList<>();

  private Weaver(ClassReader reader, ClassWriter writer, List<Hook> hooks) {
    super(API, writer);
    this.reader = reader;
    this.hooks = hooks;
  }

  static byte[] weave(byte[] original, List<Hook> hooks) throws MismatchException {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    Weaver weaver = new Weaver(reader, writer, hooks);
    reader.accept(weaver, 0);
    for (Hook hook : hooks) {
      if (hook.isRequiredAmong(weaver.methods) && !weaver.applied.contains(hook)) {
        throw new MismatchException(reader.getClassName() + " has no place for " + hook);
      }
    }
    return writer.toByteArray();
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor code = super.visitMethod(access, name, descriptor, signature, exceptions);
    methods.add(name);
    methods.add(name + descriptor);
    for (Hook hook : hooks) {
      if (hook.covers(name, descriptor)) {
        code = new HookedMethod(code, hook, descriptor);
      }
    }
    return code;
  }

  @Override
  public void visitEnd() {
    for (Bridge bridge : bridges) {
      bridge.addTo(cv);
    }
    super.visitEnd();
  }

  private final class HookedMethod extends MethodVisitor {
    private final Hook hook;
    private final String ownDescriptor;

    HookedMethod(MethodVisitor next, Hook hook, String descriptor) {
      super(API, next);
      this.hook = hook;
      ownDescriptor = descriptor;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (hook.site == Hook.Site.ENTRY) {
        super.visitVarInsn(Opcodes.ALOAD, 0);
        if (ownDescriptor.startsWith("(L")) {
          super.visitVarInsn(Opcodes.ALOAD, 1);
        } else if (ownDescriptor.startsWith("(Z")) {
          super.visitVarInsn(Opcodes.ILOAD, 1);
          super.visitMethodInsn(
              Opcodes.INVOKESTATIC,
              "java/lang/Boolean",
              "valueOf",
              "(Z)Ljava/lang/Boolean;",
              false);
        } else {
          super.visitInsn(Opcodes.ACONST_NULL);
        }
        callBridge("(Ljava/lang/Object;Ljava/lang/Object;)V", null);
      }
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      String callee = owner + '.' + name + descriptor;
      if (hook.matches(Hook.Site.INSTEAD_OF_CALL, callee)) {
        replace(new Bridge.Call(opcode, owner, name, descriptor, isInterface));
        return;
      }
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      if (hook.matches(Hook.Site.AFTER_CALL, callee)) {
        filter(Type.getReturnType(descriptor).getDescriptor());
      }
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      super.visitFieldInsn(opcode, owner, name, descriptor);
      // Scala 2.11 puts the name of its class before that of a field which closures use.
      if (opcode == Opcodes.GETFIELD
          && hook.matches(Hook.Site.FIELD_READ, name.substring(name.lastIndexOf('$') + 1))) {
        filter(descriptor);
      }
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == Opcodes.ARETURN && hook.site == Hook.Site.RETURN) {
        filter(Type.getReturnType(ownDescriptor).getDescriptor());
      } else if (opcode >= Opcodes.IRETURN
          && opcode <= Opcodes.RETURN
          && hook.site == Hook.Site.EXIT) {
        callBridge("()V", null);
      }
      super.visitInsn(opcode);
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      super.visitMaxs(maxStack + EXTRA_STACK, maxLocals);
    }

    private void replace(Bridge.Call call) {
      callBridge(call.asStatic(), call);
      if (call.isConstructor()) {
        // Drops the two references that NEW and DUP left, and so keeps every frame valid.
        super.visitInsn(Opcodes.DUP_X2);
        super.visitInsn(Opcodes.POP);
        super.visitInsn(Opcodes.POP2);
      }
    }

    private void filter(String type) {
      callBridge('(' + type + ')' + type, null);
    }

    private void callBridge(String descriptor, Bridge.@Nullable Call replaced) {
      Bridge bridge = new Bridge(bridges.size(), hook, descriptor, replaced);
      bridges.add(bridge);
      applied.add(hook);
      boolean inInterface = (reader.getAccess() & Opcodes.ACC_INTERFACE) != 0;
      super.visitMethodInsn(
          Opcodes.INVOKESTATIC, reader.getClassName(), bridge.name, descriptor, inInterface);
    }
  }
}
