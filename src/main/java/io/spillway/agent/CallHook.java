package io.spillway.agent;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A hook at the calls that a class makes, or at the returns from one of its methods. */
final class CallHook extends Hook {
  private static final String STREAM = "java/io/FileOutputStream";

  private enum Site {
    INSTEAD_OF_CALL,
    AFTER_CALL,
    RETURN
  }

  private final Site site;

  /** Each as owner.name and descriptor. At a return, the end of the method's descriptor. */
  private final List<String> callees;

  private final String hooks;
  private final String hook;

  private CallHook(@Nullable String method, Site site, String target, String... callees) {
    super(method);
    this.site = site;
    this.callees = Arrays.asList(callees);
    // By name, so that no hook class is loaded until it is called.
    this.hooks = "io/spillway/agent/" + target.substring(0, target.indexOf('.'));
    this.hook = target.substring(target.indexOf('.') + 1);
  }

  /** Calls the target, "Class.method", instead. A receiver becomes its first argument. */
  static Hook insteadOf(@Nullable String method, String target, String... callees) {
    return new CallHook(method, Site.INSTEAD_OF_CALL, target, callees);
  }

  /** Has the target make every {@code new FileOutputStream(file)}, appending or not. */
  static Hook streams(@Nullable String method, String target) {
    String constructor = STREAM + ".<init>(Ljava/io/File;";
    return insteadOf(method, target, constructor + ")V", constructor + "Z)V");
  }

  static Hook fileDescriptors() {
    return insteadOf(null, "StreamHooks.getFD", STREAM + ".getFD()Ljava/io/FileDescriptor;")
        .optional();
  }

  /** Passes what the callee returns through the target. */
  static Hook after(String method, String target, String callee) {
    return new CallHook(method, Site.AFTER_CALL, target, callee);
  }

  /** Passes what the method returns, a value of this type, through the target. */
  static Hook onReturn(String method, String type, String target) {
    return new CallHook(method, Site.RETURN, target, ')' + type);
  }

  @Override
  boolean covers(String name, String descriptor) {
    return super.covers(name, descriptor)
        && (site != Site.RETURN || descriptor.endsWith(callees.get(0)));
  }

  @Override
  MethodVisitor weave(MethodVisitor next, Set<Hook> applied) {
    return new MethodVisitor(API, next) {
      @Override
      public void visitMethodInsn(
          int opcode, String owner, String name, String descriptor, boolean isInterface) {
        boolean matches = callees.contains(owner + '.' + name + descriptor);
        if (matches && site == Site.INSTEAD_OF_CALL) {
          replace(opcode, owner, descriptor);
          return;
        }
        super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
        if (matches) {
          filter(descriptor);
        }
      }

      @Override
      public void visitInsn(int opcode) {
        if (site == Site.RETURN && opcode == Opcodes.ARETURN) {
          filter(callees.get(0));
        }
        super.visitInsn(opcode);
      }

      private void replace(int opcode, String owner, String descriptor) {
        if (opcode == Opcodes.INVOKESTATIC) {
          call(descriptor);
        } else if (opcode != Opcodes.INVOKESPECIAL) {
          String receiver = owner.startsWith("java/") ? owner : "java/lang/Object";
          call("(L" + receiver + ';' + descriptor.substring(1));
        } else {
          call(descriptor.substring(0, descriptor.length() - 1) + 'L' + owner + ';');
          // Drops the two references that NEW and DUP left, and so keeps every frame valid.
          super.visitInsn(Opcodes.DUP_X2);
          super.visitInsn(Opcodes.POP);
          super.visitInsn(Opcodes.POP2);
        }
      }

      private void filter(String descriptor) {
        String type = descriptor.substring(descriptor.indexOf(')') + 1);
        call('(' + type + ')' + type);
      }

      private void call(String descriptor) {
        super.visitMethodInsn(Opcodes.INVOKESTATIC, hooks, hook, descriptor, false);
        applied.add(CallHook.this);
      }
    };
  }
}
