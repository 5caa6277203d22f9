package io.spillway.agent.engine.flink;

import static java.util.Objects.requireNonNull;

import io.spillway.agent.engine.Engine;
import io.spillway.agent.file.Outputs;
import io.spillway.agent.file.Placer;
import io.spillway.agent.file.StreamHooks;
import io.spillway.agent.weave.Hook;
import io.spillway.agent.weave.HookGroup;
import io.spillway.protocol.Fault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Flink 1.17 to 2. Only the TaskManager that writes a file reads it, and it has no checksums. */
public final class FlinkEngine implements Engine {
  private static final String HOOKS = "io/spillway/agent/engine/flink/FlinkHooks.";
  private static final String IO = "org/apache/flink/runtime/io/";
  private static final String PARTITION = IO + "network/partition/";
  private static final String RANDOM_ACCESS = "java/io/RandomAccessFile.";

  private static volatile @Nullable FlinkFiles files;

  @SuppressWarnings("StaticAssignmentInConstructor") // Hooks are static methods.
  public FlinkEngine(Placer placer) {
    files = new FlinkFiles(placer);
  }

  static FlinkFiles files() {
    return requireNonNull(files);
  }

  @Override
  public List<HookGroup> hooks() {
    String tiered = PARTITION + "hybrid/tiered/file/ProducerMergedPartitionFile";
    return Arrays.asList(
        group().hook(IO + "disk/iomanager/AbstractFileIOChannel", opensSpills("<init>")),
        group()
            .hook(
                IO + "network/api/serialization/SpanningWrapper",
                opensSpills("createSpillingChannel")[0],
                opensSpills("createSpillingChannel")[1],
                StreamHooks.reads(null, HOOKS + "readRecord"))
            .hook(
                IO + "disk/FileBasedBufferIterator", StreamHooks.reads(null, HOOKS + "readRecord")),
        shuffle(
            PARTITION + "PartitionedFileWriter",
            PARTITION + "SortMergeResultPartitionReadScheduler"),
        shuffle(PARTITION + "hybrid/HsMemoryDataSpiller", PARTITION + "hybrid/HsFileDataManager"),
        shuffle(tiered + "Writer", tiered + "Reader"),
        shuffle(PARTITION + "FileChannelBoundedData")
            .hook(
                PARTITION + "BoundedBlockingSubpartition",
                Hook.onRead(
                    "createReadView", HOOKS + "sendsFilesDirectly", "useDirectFileTransfer")),
        group()
            .hook(
                PARTITION + "ResultPartitionManager",
                Hook.onEntry("registerResultPartition", HOOKS + "forgetLostPartitions"),
                Hook.onEntry("createSubpartitionView", HOOKS + "forgetLostPartitions"),
                Hook.onEntry(
                        "createSubpartitionViewOrRegisterListener", HOOKS + "forgetLostPartitions")
                    .optional()),
        unionViews(),
        rocksDb("contrib/streaming/state"),
        rocksDb("state/rocksdb"));
  }

  @Override
  public Outputs outputs() {
    return new FlinkOutputs(files());
  }

  @Override
  public void tend() {
    try {
      SwallowedErrors.wakeReaders();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static HookGroup unionViews() {
    String view = PARTITION + "UnionResultSubpartitionView";
    String hooks = "io/spillway/agent/engine/flink/SwallowedErrors.";
    return group()
        .hook(
            view,
            Hook.insteadOf("notifyDataAvailable", hooks + "takeBuffers", view + ".cacheBuffer()V")
                .requiredWith("cacheBuffer"),
            Hook.onEntry("cacheBuffer", hooks + "beforeTakingBuffers").requiredWith("cacheBuffer"));
  }

  private static Hook[] opensSpills(String method) {
    return new Hook[] {
      Hook.insteadOf(
          method,
          HOOKS + "openSpill",
          RANDOM_ACCESS + "<init>(Ljava/lang/String;Ljava/lang/String;)V",
          RANDOM_ACCESS + "<init>(Ljava/io/File;Ljava/lang/String;)V"),
      Hook.insteadOf(
          method,
          HOOKS + "channelOf",
          RANDOM_ACCESS + "getChannel()Ljava/nio/channels/FileChannel;")
    };
  }

  /** Takes the classes that write and read one kind of shuffle. */
  private static HookGroup shuffle(String... classes) {
    HookGroup group = group();
    for (String name : classes) {
      group.hook(name, StreamHooks.opensChannels(null, HOOKS + "openShuffle"));
    }
    return group;
  }

  // Flink 2 keeps an empty subclass in the package of Flink 1.
  private static HookGroup rocksDb(String inPackage) {
    String path = "getNextStoragePath";
    return group()
        .hook(
            "org/apache/flink/" + inPackage + "/EmbeddedRocksDBStateBackend",
            Hook.onEntry("createKeyedStateBackend", HOOKS + "beforeDatabase").requiredWith(path),
            Hook.onReturn(path, HOOKS + "databaseDir").requiredWith(path));
  }

  private static HookGroup group() {
    return new HookGroup(Fault.FLINK_MISMATCH);
  }
}
