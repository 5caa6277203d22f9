package io.spillway.agent.engine.flink;

import io.spillway.agent.file.Database;
import io.spillway.protocol.Kind;
import io.spillway.reflect.Reflect;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What Flink's classes call once they are hooked. */
public final class FlinkHooks {
  /** Whether the database that this thread is about to make may lie on another filesystem. */
  private static final ThreadLocal<Boolean> MAY_MOVE_DATABASE = new ThreadLocal<>();

  /** Carries a channel from where Flink opens a file to where it asks for the file's channel. */
  private static final class ChannelCarrier extends RandomAccessFile {
    final FileChannel carried;

    ChannelCarrier(FileChannel carried) throws IOException {
      super("/dev/null", "r");
      this.carried = carried;
      close();
    }
  }

  private FlinkHooks() {}

  public static @Nullable RandomAccessFile openSpill(String path, String mode) throws IOException {
    return openSpill(new File(path), mode);
  }

  public static @Nullable RandomAccessFile openSpill(File name, String mode) throws IOException {
    FlinkFiles files = FlinkEngine.files();
    FileChannel channel = mode.equals("r") ? files.read(name) : files.create(name, Kind.SPILL);
    return channel == null ? null : new ChannelCarrier(channel);
  }

  public static @Nullable FileChannel channelOf(RandomAccessFile file) {
    return file instanceof ChannelCarrier ? ((ChannelCarrier) file).carried : null;
  }

  public static @Nullable FileInputStream readRecord(File name) throws IOException {
    return FlinkEngine.files().placer.reads.open(name, false);
  }

  public static @Nullable FileChannel openShuffle(Path path, OpenOption[] options)
      throws IOException {
    File name = path.toFile();
    List<OpenOption> asked = Arrays.asList(options);
    if (!asked.contains(StandardOpenOption.WRITE)) {
      return FlinkEngine.files().read(name);
    }
    Kind kind = name.getName().endsWith(".index") ? Kind.INDEX : Kind.SEQUENTIAL;
    boolean writeOnly =
        asked.contains(StandardOpenOption.CREATE_NEW) && !asked.contains(StandardOpenOption.READ);
    return writeOnly ? FlinkEngine.files().create(name, kind) : null;
  }

  /** Netty sends a file natively, past every check, and takes only the JDK's own channels. */
  public static Boolean sendsFilesDirectly(boolean wanted) {
    return wanted && FlinkEngine.files().placer.dirs.isObserving();
  }

  /**
   * Flink makes a partition again only if it is not found, and would retry a failed read for ever.
   * Its files do not say whose they are, so after a loss all stored partitions are released, before
   * any new one is added.
   */
  public static @Nullable Object forgetLostPartitions(Object manager, Object first)
      throws IOException {
    if (!FlinkEngine.files().takeLoss()) {
      return null;
    }
    Map<?, ?> registered = (Map<?, ?>) Reflect.field(manager, "registeredPartitions");
    Map<Object, Object> partitions;
    synchronized (registered) {
      partitions = new HashMap<>(registered);
    }
    for (Map.Entry<Object, Object> partition : partitions.entrySet()) {
      if (!Reflect.call(partition.getValue(), "getPartitionType")
          .toString()
          .startsWith("PIPELINED")) {
        release(manager, partition.getKey());
      }
    }
    return null;
  }

  private static void release(Object manager, Object partition) throws IOException {
    Reflect.requireMethod(manager.getClass(), "releasePartition", 2);
    try {
      Reflect.call(
          manager, "releasePartition", partition, new IOException("A flash drive was lost"));
    } catch (
        IllegalStateException e) { // Flink has forgotten it before it failed to close its files.
    }
  }

  /** Local recovery keeps hard links to a database's files. Across filesystems each is a copy. */
  public static @Nullable Object beforeDatabase(Object backend, Object first) throws IOException {
    MAY_MOVE_DATABASE.set(false);
    Object environment =
        Reflect.hasMethod(first.getClass(), "getEnv") ? Reflect.call(first, "getEnv") : first;
    Object recovery =
        Reflect.call(Reflect.call(environment, "getTaskStateManager"), "createLocalRecoveryConfig");
    MAY_MOVE_DATABASE.set(
        !((Optional<?>) Reflect.call(recovery, "getLocalStateDirectoryProvider")).isPresent());
    return null;
  }

  public static @Nullable File databaseDir(File chosen) {
    boolean mayMove = Boolean.TRUE.equals(MAY_MOVE_DATABASE.get());
    Database database = Database.placeInsteadOf(chosen, mayMove, FlinkEngine.files().placer);
    return database == null ? null : database.dir;
  }
}
