package io.spillway.agent;

import io.spillway.protocol.Fault;

/** The hooks for Spark 3.5 and 4. */
final class SparkEngine {
  private static final String SPARK = "org/apache/spark/";
  private static final String FILE = "Ljava/io/File;";
  private static final String PATH = "Ljava/nio/file/Path;";
  private static final String OPEN = "SparkHooks.open";
  private static final String OPEN_FETCHED = "SparkHooks.openFetched";
  private static final String MOVE_FILE = ".moveFile(" + FILE + FILE + ")V";

  private SparkEngine() {}

  static Engine engine() {
    return new Engine(Fault.SPARK_MISMATCH)
        .hook(
            SPARK + "util/Utils$",
            CallHook.onReturn(
                "getConfiguredLocalDirs", "[Ljava/lang/String;", "SparkHooks.localDirs"),
            CallHook.onReturn("tempFileWith", FILE, "SparkHooks.blockFile"),
            transfers())
        .hook(SPARK + "util/SparkStreamUtils", transfers())
        .hook(
            SPARK + "storage/DiskBlockManager",
            CallHook.onReturn("getFile(Ljava/lang/String;)" + FILE, FILE, "SparkHooks.blockFile"))
        .hook(
            SPARK + "storage/DiskBlockObjectWriter",
            CallHook.streams(null, OPEN),
            CallHook.fileDescriptors(),
            CallHook.insteadOf(
                null,
                "SparkHooks.deleteIfExists",
                "java/nio/file/Files.deleteIfExists(" + PATH + ")Z"))
        .hook(
            SPARK + "shuffle/sort/BypassMergeSortShuffleWriter",
            CallHook.after(
                "write", "SparkHooks.partitionFile", "scala/Tuple2._2()Ljava/lang/Object;"),
            CallHook.after(
                "writePartitionedData",
                "SparkHooks.writtenPartition",
                SPARK + "storage/FileSegment.file()" + FILE))
        .hook(
            SPARK + "shuffle/sort/io/LocalDiskShuffleMapOutputWriter", CallHook.streams(null, OPEN))
        .hook(
            SPARK + "shuffle/sort/io/LocalDiskSingleSpillMapOutputWriter",
            CallHook.insteadOf(
                "transferMapSpillFile",
                "SparkHooks.move",
                "java/nio/file/Files.move(" + PATH + PATH + "[Ljava/nio/file/CopyOption;)" + PATH))
        .hook(
            SPARK + "shuffle/IndexShuffleBlockResolver",
            CallHook.streams("writeMetadataFile", OPEN),
            CallHook.streams("putShuffleBlockAsStream", OPEN),
            channels("putShuffleBlockAsStream"))
        .hook(
            SPARK + "storage/DiskStore",
            CallHook.streams("openForWrite", OPEN),
            CallHook.insteadOf(
                "moveFileToBlock",
                "SparkHooks.moveFile",
                "org/apache/commons/io/FileUtils" + MOVE_FILE,
                SPARK + "util/Utils$" + MOVE_FILE))
        .hook(
            SPARK + "storage/BlockManager",
            CallHook.streams("putBlockDataAsStream", OPEN_FETCHED),
            channels("putBlockDataAsStream"))
        .hook(
            SPARK + "storage/BlockManager$EncryptedDownloadFile$EncryptedDownloadWritableChannel",
            CallHook.streams("<init>", OPEN_FETCHED))
        .hook(
            SPARK + "network/shuffle/SimpleDownloadFile$SimpleDownloadWritableChannel",
            CallHook.streams("<init>", OPEN_FETCHED),
            channels("<init>"));
  }

  /** Without this hook a merge is right but slow: the JDK copies it through a small buffer. */
  private static Hook transfers() {
    return CallHook.insteadOf(
            "copyFileStreamNIO",
            "StreamHooks.transferTo",
            "java/nio/channels/FileChannel.transferTo(JJLjava/nio/channels/WritableByteChannel;)J")
        .optional();
  }

  private static Hook channels(String method) {
    return CallHook.insteadOf(
            method,
            "StreamHooks.newChannel",
            "java/nio/channels/Channels.newChannel(Ljava/io/OutputStream;)"
                + "Ljava/nio/channels/WritableByteChannel;")
        .optional();
  }
}
