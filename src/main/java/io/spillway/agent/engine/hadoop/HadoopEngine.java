package io.spillway.agent.engine.hadoop;

import static java.util.Objects.requireNonNull;

import io.spillway.agent.engine.Engine;
import io.spillway.agent.file.Outputs;
import io.spillway.agent.file.Placer;
import io.spillway.agent.file.StreamHooks;
import io.spillway.agent.weave.Hook;
import io.spillway.agent.weave.HookGroup;
import io.spillway.protocol.Fault;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MapReduce, Tez and the object stores' clients, which share Hadoop's local filesystem. */
public final class HadoopEngine implements Engine {
  private static final String HOOKS = "io/spillway/agent/engine/hadoop/HadoopHooks.";
  private static final String FETCH_HOOKS = "io/spillway/agent/engine/hadoop/FetchHooks.";
  private static final String TEZ_HOOKS = "io/spillway/agent/engine/hadoop/TezHooks.";
  private static final String TEZ = "org/apache/tez/runtime/library/common/";
  private static final String FS = "org/apache/hadoop/fs/";
  private static final String CONF = "Lorg/apache/hadoop/conf/Configuration;";
  private static final String REDUCE = "org/apache/hadoop/mapreduce/task/reduce/";
  private static final String RENAME = "java/io/File.renameTo(Ljava/io/File;)Z";

  private static volatile @Nullable Placer placer;

  @SuppressWarnings("StaticAssignmentInConstructor") // Hooks are static methods.
  public HadoopEngine(Placer given) {
    placer = given;
  }

  static Placer placer() {
    return requireNonNull(placer);
  }

  @Override
  public List<HookGroup> hooks() {
    return Arrays.asList(
        localFiles(),
        fetches(),
        tezLocalFetches(),
        tezOutputs(),
        nativeCollector(),
        uploadBuffer("store/DataBlocks"),
        uploadBuffer("s3a/S3ADataBlocks"),
        loneSpills("org/apache/hadoop/mapred/MapTask$MapOutputBuffer"),
        loneSpills(TEZ + "sort/impl/ExternalSorter"));
  }

  @Override
  public Outputs outputs() {
    return new HadoopOutputs(placer());
  }

  private static HookGroup localFiles() {
    String context = FS + "LocalDirAllocator$AllocatorPerContext.";
    String path = ")L" + FS + "Path;";
    return new HookGroup(Fault.HADOOP_MISMATCH)
        .hook(
            FS + "LocalDirAllocator",
            Hook.insteadOf(
                "getLocalPathForWrite",
                HOOKS + "pathForWrite",
                context + "getLocalPathForWrite(Ljava/lang/String;J" + CONF + 'Z' + path),
            Hook.insteadOf(
                "getLocalPathToRead",
                HOOKS + "pathToRead",
                context + "getLocalPathToRead(Ljava/lang/String;" + CONF + path))
        .hook(
            FS + "RawLocalFileSystem$LocalFSFileOutputStream",
            StreamHooks.writes("<init>", HOOKS + "open"),
            StreamHooks.fileDescriptors())
        .hook(
            FS + "RawLocalFileSystem$LocalFSFileInputStream",
            StreamHooks.reads("<init>", HOOKS + "read"))
        .hook(
            FS + "RawLocalFileSystem",
            StreamHooks.deletes("delete", HOOKS + "delete"),
            Hook.insteadOf("rename", HOOKS + "rename", RENAME))
        .hook(FS + "FileUtil", StreamHooks.deletes("deleteImpl", HOOKS + "delete"));
  }

  private static HookGroup fetches() {
    String scheduler = REDUCE + "ShuffleSchedulerImpl.";
    String host = 'L' + REDUCE + "MapHost;";
    return new HookGroup(Fault.HADOOP_MISMATCH)
        .hook(
            REDUCE + "Fetcher",
            Hook.insteadOf(
                "copyFromHost",
                FETCH_HOOKS + "mapsToFetch",
                scheduler + "getMapsForHost(" + host + ")Ljava/util/List;"),
            Hook.after(
                "verifyConnection",
                FETCH_HOOKS + "responseCode",
                "java/net/HttpURLConnection.getResponseCode()I"),
            Hook.insteadOf(
                "copyMapOutput",
                FETCH_HOOKS + "retryForAWhile",
                REDUCE + "Fetcher.checkTimeoutOrRetry(" + host + "Ljava/io/IOException;)V"),
            Hook.insteadOf(
                null,
                FETCH_HOOKS + "copyFailed",
                scheduler
                    + "copyFailed(Lorg/apache/hadoop/mapreduce/TaskAttemptID;"
                    + host
                    + "ZZ)V"));
  }

  private static HookGroup tezLocalFetches() {
    return new HookGroup(Fault.HADOOP_MISMATCH)
        .hook(
            TEZ + "sort/impl/TezMerger$DiskSegment",
            Hook.onEntry("init", TEZ_HOOKS + "beforeSegment"))
        .hook(
            TEZ + "shuffle/LocalDiskFetchedInput",
            Hook.onEntry("getInputStream", TEZ_HOOKS + "beforeInput"));
  }

  private static HookGroup tezOutputs() {
    return new HookGroup(Fault.HADOOP_MISMATCH)
        .hook(
            TEZ + "task/local/output/TezTaskOutputFiles",
            Hook.onEntry("getSpillFileForWrite", TEZ_HOOKS + "beforeSpill"));
  }

  private static HookGroup nativeCollector() {
    String task = "org/apache/hadoop/mapred/nativetask/";
    String hooks = "io/spillway/agent/engine/hadoop/NativeCollectorHooks.";
    return new HookGroup(Fault.HADOOP_MISMATCH)
        .hook(
            task + "util/NativeTaskOutputFiles",
            Hook.insteadOf(
                null,
                hooks + "pathForWrite",
                FS
                    + "LocalDirAllocator.getLocalPathForWrite(Ljava/lang/String;J"
                    + CONF
                    + ")L"
                    + FS
                    + "Path;"))
        .hook(
            task + "handlers/NativeCollectorOnlyHandler",
            Hook.onExit("close", hooks + "collectorClosed"));
  }

  /** Object stores' clients write their allocated buffers without the local filesystem. */
  private static HookGroup uploadBuffer(String outerClass) {
    return new HookGroup(Fault.HADOOP_MISMATCH)
        .hook(
            FS + outerClass + "$DiskBlock",
            StreamHooks.writes("<init>", HOOKS + "openUploadBuffer"),
            StreamHooks.deletes(null, HOOKS + "deleteUploadBuffer"));
  }

  /** A task that has only one spill renames it to be its output. */
  private static HookGroup loneSpills(String sorter) {
    return new HookGroup(Fault.HADOOP_MISMATCH)
        .hook(sorter, Hook.insteadOf("sameVolRename", HOOKS + "renameSpill", RENAME).optional());
  }
}
