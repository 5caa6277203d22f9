package io.spillway.agent.weave;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * The private method that is added to an engine's class for each hooked place. It is the one guard
 * of all hooks, and amounts to:
 *
 * <pre>
 * try {
 *   Object result = hook(arguments);
 *   if (result != null) return result;
 * } catch (RuntimeException | LinkageError e) {
 *   Guard.failed(e, "hook");
 * }
 * return whatTheEngineDid(arguments);
 * </pre>
 */
final class Bridge {
  private static final String GUARD = "io/spillway/agent/weave/Guard";
  private static final String THROWABLE = "java/lang/Throwable";
  private static final Type OBJECT = Type.getObjectType("java/lang/Object");

  /** Beyond the arguments: a new object and its copy, or a result of two words. */
  private static final int EXTRA_STACK = 2;

  final String name;
  final String descriptor;
  private final Hook hook;
  private final @Nullable Call replaced;

  /** The instruction that a hook stands in for. */
  static final class Call {
    final int opcode;
    final String owner;
    final String name;
    final String descriptor;
    final boolean isInterface;

    Call(int opcode, String owner, String name, String descriptor, boolean isInterface) {
      this.opcode = opcode;
      this.owner = owner;
      this.name = name;
      this.descriptor = descriptor;
      this.isInterface = isInterface;
    }

    boolean isConstructor() {
      return name.equals("<init>");
    }

    /** The descriptor of a static method that does the same. */
    String asStatic() {
      if (isConstructor()) {
        return descriptor.substring(0, descriptor.length() - 1) + 'L' + owner + ';';
      }
      return opcode == Opcodes.INVOKESTATIC
          ? descriptor
          : "(L" + owner + ';' + descriptor.substring(1);
    }
  }

  /** Without a replaced call, the engine did nothing but keep its value, if there is one. */
  Bridge(int number, Hook hook, String descriptor, @Nullable Call replaced) {
    this.name = "spillway$" + number;
    this.hook = hook;
    this.descriptor = descriptor;
    this.replaced = replaced;
  }

  void addTo(ClassVisitor owner) {
    int access = Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC;
    MethodVisitor code = owner.visitMethod(access, name, descriptor, null, null);
    Label start = new Label();
    Label declined = new Label();
    Label failed = new Label();
    Label stock = new Label();
    code.visitCode();
    code.visitTryCatchBlock(start, declined, failed, "java/lang/RuntimeException");
    code.visitTryCatchBlock(start, declined, failed, "java/lang/LinkageError");

    code.visitLabel(start);
    callHook(code, declined);

    code.visitLabel(declined);
    code.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {OBJECT.getInternalName()});
    code.visitInsn(Opcodes.POP);
    code.visitJumpInsn(Opcodes.GOTO, stock);

    code.visitLabel(failed);
    code.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {THROWABLE});
    code.visitLdcInsn(hook.target);
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC, GUARD, "failed", "(L" + THROWABLE + ";Ljava/lang/String;)V", false);

    code.visitLabel(stock);
    code.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
    doAsStock(code);

    int words = Type.getArgumentsAndReturnSizes(descriptor) >> 2;
    code.visitMaxs(words + EXTRA_STACK, words);
    code.visitEnd();
  }

  private void callHook(MethodVisitor code, Label declined) {
    Type[] arguments = Type.getArgumentTypes(descriptor);
    for (int at = 0; at < arguments.length; at++) {
      arguments[at] = inJdkTerms(arguments[at]);
    }
    Type result = Type.getReturnType(descriptor);
    Type boxed = boxed(inJdkTerms(result));
    int dot = hook.target.indexOf('.');
    loadArguments(code);
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC,
        hook.target.substring(0, dot),
        hook.target.substring(dot + 1),
        Type.getMethodDescriptor(boxed, arguments),
        false);
    code.visitInsn(Opcodes.DUP);
    code.visitJumpInsn(Opcodes.IFNULL, declined);
    if (result.getSort() >= Type.ARRAY) {
      code.visitTypeInsn(Opcodes.CHECKCAST, result.getInternalName());
    } else if (result.getSort() != Type.VOID) {
      code.visitMethodInsn(
          Opcodes.INVOKEVIRTUAL,
          boxed.getInternalName(),
          result.getClassName() + "Value",
          Type.getMethodDescriptor(result),
          false);
    }
    code.visitInsn(result.getOpcode(Opcodes.IRETURN));
  }

  private void doAsStock(MethodVisitor code) {
    if (replaced != null && replaced.isConstructor()) {
      code.visitTypeInsn(Opcodes.NEW, replaced.owner);
      code.visitInsn(Opcodes.DUP);
    }
    loadArguments(code);
    if (replaced != null) {
      code.visitMethodInsn(
          replaced.opcode,
          replaced.owner,
          replaced.name,
          replaced.descriptor,
          replaced.isInterface);
    }
    code.visitInsn(Type.getReturnType(descriptor).getOpcode(Opcodes.IRETURN));
  }

  private void loadArguments(MethodVisitor code) {
    int slot = 0;
    for (Type argument : Type.getArgumentTypes(descriptor)) {
      code.visitVarInsn(argument.getOpcode(Opcodes.ILOAD), slot);
      slot += argument.getSize();
    }
  }

  private static Type inJdkTerms(Type type) {
    boolean foreign = type.getSort() == Type.OBJECT && !type.getInternalName().startsWith("java/");
    return foreign ? OBJECT : type;
  }

  private static Type boxed(Type type) {
    switch (type.getSort()) {
      case Type.VOID:
        return OBJECT;
      case Type.BOOLEAN:
        return Type.getObjectType("java/lang/Boolean");
      case Type.INT:
        return Type.getObjectType("java/lang/Integer");
      case Type.LONG:
        return Type.getObjectType("java/lang/Long");
      default:
        return type;
    }
  }
}
