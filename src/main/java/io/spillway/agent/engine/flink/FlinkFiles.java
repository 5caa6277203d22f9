package io.spillway.agent.engine.flink;

import io.spillway.agent.file.DeleteWatch;
import io.spillway.agent.file.FollowingChannel;
import io.spillway.agent.file.Mounting;
import io.spillway.agent.file.NewFile;
import io.spillway.agent.file.PlacedStream;
import io.spillway.agent.file.Placer;
import io.spillway.protocol.Kind;
import io.spillway.store.Store;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Places Flink's files behind links, and frees them when Flink has deleted the links. */
final class FlinkFiles {
  final Placer placer;

  /** The drives that hold shuffle data. */
  private final Set<Mounting> mountings = ConcurrentHashMap.newKeySet();

  private final AtomicBoolean foundLost = new AtomicBoolean();

  /** When shuffle data was last opened. */
  volatile long usedAt = System.nanoTime();

  volatile boolean hasShuffled;

  FlinkFiles(Placer placer) {
    this.placer = placer;
  }

  /** Returns null if Flink should open it. */
  @Nullable FileChannel create(File name, Kind kind) throws IOException {
    if (!placer.canPlace(name) || placer.links.target(name) != null || name.length() > 0) {
      return null;
    }
    String stored =
        Store.pathOf(
            placer.dirs.containerId,
            "flink/" + placer.dirs.relativePathOf(name),
            Store.PRIVATE_GROUP);
    PlacedStream out = placer.deletes.open(new NewFile(name, kind, stored, NewFile.Proof.MOUNT), 0);
    if (out != null && kind != Kind.SPILL) {
      hasShuffled = true;
      usedAt = System.nanoTime();
      mountings.add(placer.mountingOf(out.path()));
    }
    return out == null ? null : out.getChannel();
  }

  /** Returns null if Flink should open it. */
  @Nullable FileChannel read(File name) throws IOException {
    DeleteWatch.Watched file = placer.deletes.find(name);
    if (file == null) {
      return null;
    }
    boolean shuffle = file.kind != Kind.SPILL;
    usedAt = shuffle ? System.nanoTime() : usedAt;
    try {
      PlacedStream writer = file.writer();
      return writer != null ? new FollowingChannel(placer.reads, name, writer) : readWhole(file);
    } catch (FileNotFoundException e) {
      // Without its link it has been deleted, and not lost.
      if (shuffle && placer.links.target(name) != null) {
        foundLost.set(true);
      }
      throw e;
    }
  }

  /** Whether shuffle data has been lost since the last call. */
  boolean takeLoss() {
    boolean driveLost =
        mountings.removeIf(Mounting::isLost)
            && placer.deletes.all().stream()
                .anyMatch(file -> file.kind != Kind.SPILL && placer.reads.isLost(file.name));
    return foundLost.getAndSet(false) || driveLost;
  }

  private @Nullable FileChannel readWhole(DeleteWatch.Watched file) throws IOException {
    FileInputStream in = placer.reads.open(file.name, false);
    if (in != null && file.name.length() != file.length()) {
      in.close();
      throw new FileNotFoundException(
          file.name + " was lost: it does not have its " + file.length() + " bytes");
    }
    return in == null ? null : in.getChannel();
  }
}
