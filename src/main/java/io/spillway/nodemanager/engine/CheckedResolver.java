package io.spillway.nodemanager.engine;

import com.google.common.collect.Lists;
import io.spillway.nodemanager.support.Fields;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Makes a subclass of Spark's block resolver that shows each block to a check before returning it.
 * It is generated, since Spillway is not built against any one version of Spark.
 */
final class CheckedResolver extends ClassLoader {
  private static final String NAME = "io/spillway/nodemanager/engine/GeneratedResolver";
  private static final String CHECK = "check";
  private static final Type CONSUMER = Type.getType(Consumer.class);

  private CheckedResolver(ClassLoader spark) {
    super(spark);
  }

  static boolean isOne(Object resolver) {
    return Type.getInternalName(resolver.getClass()).equals(NAME);
  }

  static Object standInFor(Object stock, Consumer<@Nullable Object> check)
      throws ReflectiveOperationException {
    byte[] code = subclassOf(stock.getClass());
    Class<?> subclass =
        new CheckedResolver(stock.getClass().getClassLoader())
            .defineClass(null, code, 0, code.length);
    // No constructor may run, since Spark's would open its database of executors a second time.
    Object unsafe = Fields.of(Class.forName("sun.misc.Unsafe"), "theUnsafe").get(null);
    Object standIn =
        unsafe.getClass().getMethod("allocateInstance", Class.class).invoke(unsafe, subclass);
    Fields.copy(stock, standIn);
    subclass.getField(CHECK).set(standIn, check);
    return standIn;
  }

  private static byte[] subclassOf(Class<?> resolver) throws NoSuchMethodException {
    String parent = Type.getInternalName(resolver);
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC, NAME, null, parent, null);
    writer.visitField(Opcodes.ACC_PUBLIC, CHECK, CONSUMER.getDescriptor(), null, null).visitEnd();
    List<String> names = Lists.transform(Arrays.asList(resolver.getMethods()), Method::getName);
    // From Spark 3.0 on, the second only calls the first.
    String shuffle =
        names.contains("getContinuousBlocksData") ? "getContinuousBlocksData" : "getBlockData";
    if (!names.contains(shuffle)) {
      throw new NoSuchMethodException(resolver.getName() + '.' + shuffle);
    }
    for (Method method : resolver.getMethods()) {
      if (method.getName().equals(shuffle) || method.getName().equals("getRddBlockData")) {
        override(writer, parent, method);
      }
    }
    return writer.toByteArray();
  }

  private static void override(ClassWriter writer, String parent, Method method) {
    String descriptor = Type.getMethodDescriptor(method);
    MethodVisitor code =
        writer.visitMethod(Opcodes.ACC_PUBLIC, method.getName(), descriptor, null, null);
    code.visitCode();
    code.visitVarInsn(Opcodes.ALOAD, 0);
    int slot = 1;
    for (Type argument : Type.getArgumentTypes(descriptor)) {
      code.visitVarInsn(argument.getOpcode(Opcodes.ILOAD), slot);
      slot += argument.getSize();
    }
    code.visitMethodInsn(Opcodes.INVOKESPECIAL, parent, method.getName(), descriptor, false);
    code.visitInsn(Opcodes.DUP);
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitFieldInsn(Opcodes.GETFIELD, NAME, CHECK, CONSUMER.getDescriptor());
    code.visitInsn(Opcodes.SWAP);
    code.visitMethodInsn(
        Opcodes.INVOKEINTERFACE,
        CONSUMER.getInternalName(),
        "accept",
        "(Ljava/lang/Object;)V",
        true);
    code.visitInsn(Opcodes.ARETURN);
    code.visitMaxs(0, 0);
    code.visitEnd();
  }
}
