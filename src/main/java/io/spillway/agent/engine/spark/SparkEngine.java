package io.spillway.agent.engine.spark;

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

/** Spark 2.4 to 4. Its formats have no checksums, so every read of a placed file is hooked too. */
public final class SparkEngine implements Engine {
  private static final String HOOKS = "io/spillway/agent/engine/spark/SparkHooks.";
  private static final String READS = "io/spillway/agent/engine/spark/SparkReadHooks.";
  private static final String PYTHON = "io/spillway/agent/engine/spark/PythonHooks.";
  private static final String STATE = "io/spillway/agent/engine/spark/StateHooks.";
  private static final String SPARK = "org/apache/spark/";
  private static final String FILE = "Ljava/io/File;";
  private static final String PATH = "Ljava/nio/file/Path;";
  private static final String OPEN_OPTIONS = "[Ljava/nio/file/OpenOption;";
  private static final String MOVE_FILE = ".moveFile(" + FILE + FILE + ")V";
  private static final String OPEN = HOOKS + "open";
  private static final String OPEN_FETCHED = HOOKS + "openFetched";
  private static final String READ = READS + "read";
  private static final String CHECK = READS + "check";

  private static volatile @Nullable SparkFiles files;

  @SuppressWarnings("StaticAssignmentInConstructor") // Hooks are static methods.
  public SparkEngine(Placer placer) {
    files = new SparkFiles(placer);
  }

  static SparkFiles files() {
    return requireNonNull(files);
  }

  @Override
  public List<HookGroup> hooks() {
    HookGroup all = new HookGroup(Fault.SPARK_MISMATCH);
    hookNames(all);
    hookShuffleWriters(all);
    hookSpillReaders(all);
    hookBlocks(all);
    HookGroup serving =
        new HookGroup(Fault.SPARK_MISMATCH)
            .hook(
                SPARK + "network/server/ChunkFetchRequestHandler",
                Hook.onEntry(
                    "processFetchRequest", "io/spillway/agent/engine/spark/SparkFetchHooks.serve"));
    return Arrays.asList(all, serving, python(), state());
  }

  @Override
  public void tend() {
    files().keepMergedDirs();
  }

  private static HookGroup python() {
    String runner = SPARK + "api/python/BasePythonRunner";
    return new HookGroup(Fault.SPARK_MISMATCH)
        .hook(runner, Hook.onEntry("compute", PYTHON + "beforeTask"))
        .hook(
            runner + "$ReaderIterator",
            Hook.onExit("next", PYTHON + "afterRows"),
            Hook.onExit("handleEndOfDataSection", PYTHON + "afterRows"));
  }

  private static HookGroup state() {
    String state = SPARK + "sql/execution/streaming/state/";
    String utils = SPARK + "util/Utils$.";
    return new HookGroup(Fault.SPARK_MISMATCH)
        .hook(
            state + "StateStore$",
            Hook.onEntry("getStateStoreProvider", STATE + "beforeStore")
                .requiredWith("getStateStoreProvider"))
        .hook(
            state + "RocksDBStateStoreProvider",
            Hook.after(
                    null,
                    STATE + "parentDir",
                    utils + "getLocalDir(L" + SPARK + "SparkConf;)Ljava/lang/String;")
                .optional(),
            Hook.insteadOf(
                    null,
                    STATE + "tempDir",
                    utils
                        + "createExecutorLocalTempDir(L"
                        + SPARK
                        + "SparkConf;Ljava/lang/String;)"
                        + FILE)
                .optional());
  }

  @Override
  public Outputs outputs() {
    return files().outputs;
  }

  private static void hookNames(HookGroup all) {
    String dirs = SPARK + "util/Utils$.getConfiguredLocalDirs(L" + SPARK;
    all.hook(
            SPARK + "storage/DiskBlockManager",
            Hook.onReturn("getFile(Ljava/lang/String;)" + FILE, HOOKS + "blockFile"),
            Hook.after(
                    "createLocalDirsForMergedShuffleBlocks",
                    HOOKS + "willPush",
                    dirs + "SparkConf;)[Ljava/lang/String;",
                    dirs + "ReadOnlySparkConf;)[Ljava/lang/String;")
                .optional(),
            Hook.insteadOf(
                    "createTempShuffleBlock", HOOKS + "isRandomNameTaken", "java/io/File.exists()Z")
                .optional(),
            Hook.insteadOf(
                    "createTempShuffleBlock",
                    HOOKS + "makeWhenOpened",
                    SPARK + "storage/DiskBlockManager.createWorldReadableFile(" + FILE + ")V")
                .optional())
        .hook(
            SPARK + "util/Utils$",
            Hook.onReturn("tempFileWith", HOOKS + "blockFile"),
            StreamHooks.transfers("copyFileStreamNIO"))
        .hook(SPARK + "util/SparkStreamUtils", StreamHooks.transfers("copyFileStreamNIO"));
  }

  private static void hookShuffleWriters(HookGroup all) {
    String sort = SPARK + "shuffle/sort/";
    String mergeOfSpark2 = "mergeSpills([L" + sort + "SpillInfo;" + FILE + ")[J";
    all.hook(
            SPARK + "storage/DiskBlockObjectWriter",
            StreamHooks.writes(null, OPEN),
            StreamHooks.fileDescriptors(),
            Hook.onEntry("commitAndGet", HOOKS + "committing").optional(),
            Hook.insteadOf("<init>", HOOKS + "lengthAtStart", "java/io/File.length()J").optional(),
            Hook.insteadOf(
                    null,
                    HOOKS + "deleteIfExists",
                    "java/nio/file/Files.deleteIfExists(" + PATH + ")Z")
                .requiredWith("closeAndDelete"))
        .hook(
            sort + "BypassMergeSortShuffleWriter",
            Hook.after("write", HOOKS + "partitionFile", "scala/Tuple2._2()Ljava/lang/Object;"),
            Hook.after(
                null, HOOKS + "writtenPartition", SPARK + "storage/FileSegment.file()" + FILE),
            StreamHooks.reads(null, READ),
            StreamHooks.writes(null, OPEN).requiredWith("writePartitionedFile"))
        .hook(
            sort + "ShuffleExternalSorter",
            Hook.onEntry("writeSortedFile", HOOKS + "beforeSortedFile").optional(),
            Hook.after(
                    "writeSortedFile", HOOKS + "sortedFile", "scala/Tuple2._2()Ljava/lang/Object;")
                .optional())
        .hook(
            sort + "UnsafeShuffleWriter",
            StreamHooks.reads(null, READ),
            StreamHooks.writes(null, OPEN).requiredWith(mergeOfSpark2),
            // Guava would rename the link alone, and the stored file would be swept up as a spill.
            Hook.insteadOf(
                    "mergeSpills",
                    HOOKS + "replaceFile",
                    "org/spark_project/guava/io/Files.move(" + FILE + FILE + ")V")
                .requiredWith(mergeOfSpark2))
        .hook(
            sort + "io/LocalDiskShuffleMapOutputWriter",
            StreamHooks.writes(null, OPEN).requiredWith("<init>"))
        .hook(
            sort + "io/LocalDiskSingleSpillMapOutputWriter",
            Hook.insteadOf(
                    "transferMapSpillFile",
                    HOOKS + "move",
                    "java/nio/file/Files.move("
                        + PATH
                        + PATH
                        + "[Ljava/nio/file/CopyOption;)"
                        + PATH)
                .requiredWith("<init>"))
        .hook(
            SPARK + "shuffle/IndexShuffleBlockResolver",
            StreamHooks.writes("writeMetadataFile", OPEN).requiredWith("writeMetadataFile"),
            StreamHooks.writes("writeIndexFileAndCommit", OPEN)
                .requiredWith("writeIndexFileAndCommit"),
            StreamHooks.writes("putShuffleBlockAsStream", OPEN)
                .requiredWith("putShuffleBlockAsStream"),
            StreamHooks.channels("putShuffleBlockAsStream"),
            Hook.insteadOf("getMigrationBlocks", READS + "length", "java/io/File.length()J")
                .requiredWith("getMigrationBlocks"),
            Hook.insteadOf(
                "getBlockData",
                READS + "newByteChannel",
                "java/nio/file/Files.newByteChannel("
                    + PATH
                    + OPEN_OPTIONS
                    + ")Ljava/nio/channels/SeekableByteChannel;"));
  }

  private static void hookSpillReaders(HookGroup all) {
    String collection = SPARK + "util/collection/";
    all.hook(collection + "ExternalSorter$SpillReader", StreamHooks.reads(null, READ))
        .hook(collection + "ExternalAppendOnlyMap$DiskMapIterator", StreamHooks.reads(null, READ))
        .hook(
            SPARK + "io/NioBufferedFileInputStream",
            StreamHooks.opensChannels("<init>", READS + "openChannel"))
        .hook(
            SPARK + "sql/execution/python/DiskRowQueue",
            Hook.insteadOf(
                    "<init>",
                    PYTHON + "openQueue",
                    "java/io/FileOutputStream.<init>(Ljava/lang/String;)V")
                .optional());
  }

  /** Cached blocks, and blocks that are fetched to disk or served from it. */
  private static void hookBlocks(HookGroup all) {
    String manager = SPARK + "storage/BlockManager";
    all.hook(
            SPARK + "storage/DiskStore",
            StreamHooks.writes("openForWrite", OPEN),
            Hook.insteadOf(
                    "moveFileToBlock",
                    HOOKS + "moveFile",
                    "org/apache/commons/io/FileUtils" + MOVE_FILE,
                    SPARK + "util/Utils$" + MOVE_FILE)
                .requiredWith("moveFileToBlock"))
        .hook(
            SPARK + "storage/DiskBlockData",
            StreamHooks.reads(null, READS + "readCached"),
            Hook.onRead("toNetty", CHECK, "file"))
        .hook(SPARK + "storage/EncryptedBlockData", StreamHooks.reads(null, READS + "readCached"))
        .hook(SPARK + "util/io/ChunkedByteBuffer$", StreamHooks.reads("fromFile", READ))
        .hook(
            SPARK + "network/buffer/FileSegmentManagedBuffer",
            Hook.onEntry("createInputStream", READS + "beforeSegment"),
            StreamHooks.reads("createInputStream", READS + "readSegment"),
            Hook.onRead("nioByteBuffer", CHECK, "file"),
            Hook.onRead("convertToNetty", CHECK, "file"))
        .hook(
            manager,
            Hook.onEntry("getLocalValues", READS + "forgetIfLost"),
            Hook.onEntry("getLocalBytes", READS + "forgetIfLost"),
            StreamHooks.writes("putBlockDataAsStream", OPEN_FETCHED),
            StreamHooks.channels("putBlockDataAsStream"))
        .hook(
            manager + "$EncryptedDownloadFile$EncryptedDownloadWritableChannel",
            StreamHooks.writes("<init>", OPEN_FETCHED))
        .hook(
            manager + "$RemoteBlockDownloadFileManager$ReferenceWithCleanup",
            // Older versions delete through the file that we gave them.
            StreamHooks.deletes("cleanUp", HOOKS + "deleteFetched").optional())
        .hook(
            SPARK + "network/shuffle/SimpleDownloadFile$SimpleDownloadWritableChannel",
            StreamHooks.writes("<init>", OPEN_FETCHED),
            StreamHooks.channels("<init>"));
  }
}
