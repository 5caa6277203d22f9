package io.spillway.agent;

import io.spillway.protocol.Fault;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The hooks for MapReduce, Tez and all else that uses Hadoop's allocator and local filesystem. */
final class HadoopEngine {
  private static final String FS = "org/apache/hadoop/fs/";
  private static final String OPEN = "HadoopHooks.open";

  private HadoopEngine() {}

  static List<Engine> engines() {
    Engine common =
        new Engine(Fault.HADOOP_MISMATCH)
            .hook(AllocatorHook.CLASS, AllocatorHook.forWrite(), AllocatorHook.forRead())
            .hook(
                FS + "RawLocalFileSystem$LocalFSFileOutputStream",
                CallHook.streams("<init>", OPEN),
                CallHook.fileDescriptors())
            .hook(FS + "RawLocalFileSystem", deletes("delete"), renames("rename"))
            .hook(FS + "FileUtil", deletes("deleteImpl"));
    return Arrays.asList(
        common,
        uploadBuffer("store/DataBlocks"),
        uploadBuffer("s3a/S3ADataBlocks"),
        loneSpills("org/apache/hadoop/mapred/MapTask$MapOutputBuffer"),
        loneSpills("org/apache/tez/runtime/library/common/sort/impl/ExternalSorter"));
  }

  /** Object stores' clients write their allocated buffers without the local filesystem. */
  private static Engine uploadBuffer(String outerClass) {
    return new Engine(Fault.HADOOP_MISMATCH)
        .hook(FS + outerClass + "$DiskBlock", CallHook.streams("<init>", OPEN), deletes(null));
  }

  /** Tells the policy when a spill turns out to be output. */
  private static Engine loneSpills(String sorter) {
    return new Engine(Fault.HADOOP_MISMATCH).hook(sorter, renames("sameVolRename").optional());
  }

  private static Hook renames(String method) {
    return CallHook.insteadOf(
        method, "HadoopHooks.renameTo", "java/io/File.renameTo(Ljava/io/File;)Z");
  }

  private static Hook deletes(@Nullable String method) {
    return CallHook.insteadOf(method, "HadoopHooks.delete", "java/io/File.delete()Z");
  }
}
