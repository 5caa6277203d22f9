package io.spillway.agent;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Starts a method of LocalDirAllocator's inner class with the equal of:
 *
 * <pre>
 * String path = HadoopHooks.hook(conf.get(contextCfgItemName), name, ...);
 * if (path != null) return new Path(path);
 * </pre>
 */
final class AllocatorHook extends Hook {
  static final String CLASS = "org/apache/hadoop/fs/LocalDirAllocator$AllocatorPerContext";

  private static final String CONF = "org/apache/hadoop/conf/Configuration";
  private static final String PATH = "org/apache/hadoop/fs/Path";
  private static final String DISK_ERROR = "org/apache/hadoop/util/DiskChecker$DiskErrorException";
  private static final String STRING = "Ljava/lang/String;";
  private static final String CONF_CHANGED = "(L" + CONF + ";)L" + CLASS + "$Context;";
  private static final String SETTING_NAME = "contextCfgItemName";

  private final boolean forWrite;

  private AllocatorHook(String method, boolean forWrite) {
    super(method + ")L" + PATH + ';');
    this.forWrite = forWrite;
  }

  static Hook forWrite() {
    return new AllocatorHook("getLocalPathForWrite(" + STRING + "JL" + CONF + ";Z", true);
  }

  static Hook forRead() {
    return new AllocatorHook("getLocalPathToRead(" + STRING + 'L' + CONF + ';', false);
  }

  @Override
  List<String> needs() {
    return Arrays.asList("confChanged" + CONF_CHANGED, SETTING_NAME + STRING);
  }

  @Override
  MethodVisitor weave(MethodVisitor next, Set<Hook> applied) {
    return new MethodVisitor(API, next) {
      @Override
      public void visitCode() {
        super.visitCode();
        callHook(next, forWrite ? 4 : 2);
        returnUnlessNull(next);
        applied.add(AllocatorHook.this);
      }
    };
  }

  private void callHook(MethodVisitor code, int conf) {
    // The allocator's other methods count on this call having been made.
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitVarInsn(Opcodes.ALOAD, conf);
    code.visitMethodInsn(Opcodes.INVOKESPECIAL, CLASS, "confChanged", CONF_CHANGED, false);
    code.visitInsn(Opcodes.POP);

    code.visitVarInsn(Opcodes.ALOAD, conf);
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitFieldInsn(Opcodes.GETFIELD, CLASS, SETTING_NAME, STRING);
    code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, CONF, "get", '(' + STRING + ')' + STRING, false);
    code.visitVarInsn(Opcodes.ALOAD, 1);
    if (forWrite) {
      code.visitVarInsn(Opcodes.LLOAD, 2);
      code.visitVarInsn(Opcodes.ILOAD, 5);
      code.visitLdcInsn(Type.getObjectType(DISK_ERROR));
    }
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC,
        "io/spillway/agent/HadoopHooks",
        forWrite ? "pathForWrite" : "pathToRead",
        '(' + STRING + STRING + (forWrite ? "JZLjava/lang/Class;)" : ")") + STRING,
        false);
  }

  private static void returnUnlessNull(MethodVisitor code) {
    Label stock = new Label();
    code.visitInsn(Opcodes.DUP);
    code.visitJumpInsn(Opcodes.IFNULL, stock);
    code.visitTypeInsn(Opcodes.NEW, PATH);
    code.visitInsn(Opcodes.DUP_X1);
    code.visitInsn(Opcodes.SWAP);
    code.visitMethodInsn(Opcodes.INVOKESPECIAL, PATH, "<init>", '(' + STRING + ")V", false);
    code.visitInsn(Opcodes.ARETURN);
    code.visitLabel(stock);
    code.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {"java/lang/String"});
    code.visitInsn(Opcodes.POP);
  }
}
