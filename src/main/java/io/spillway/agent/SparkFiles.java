package io.spillway.agent;

import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Places Spark's files. Spark sees only the hard disks, so its hashed names, which every reader
 * computes for itself, are never on flash. A file is placed when it is opened, behind a link.
 */
final class SparkFiles {
  private final AppDirs dirs;
  private final Leases leases;
  private final Links links;
  private final SparkOutputs outputs;

  /** A task runs on one thread, and its bypass writer's files share one lease. */
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<Lease> partitionLease = new ThreadLocal<>();

  SparkFiles(AppDirs dirs, Leases leases, Links links, SparkOutputs outputs) {
    this.outputs = outputs;
    this.dirs = dirs;
    this.leases = leases;
    this.links = links;
  }

  String[] withoutFlash(String[] localDirs) {
    List<String> hdds = new ArrayList<>();
    for (String dir : localDirs) {
      if (!dirs.isFlash(dirs.volumeOf(dir))) {
        hdds.add(dir);
      }
    }
    return hdds.isEmpty() ? localDirs : hdds.toArray(new String[0]);
  }

  /** The same path, as a file of ours if it is one that we place. */
  File wrap(File file) {
    Kind kind = SparkNames.kindOf(file.getName());
    boolean onHdd = (AppDirs.bit(dirs.volumeOf(file.getPath())) & dirs.writableHdds()) != 0;
    if (kind == null || !onHdd || !SparkNames.isInBlockManager(file)) {
      return file;
    }
    if (kind == Kind.OUTPUT) {
      outputs.touch(file);
    }
    return new BlockFile(file.getPath(), kind, links);
  }

  FileOutputStream open(BlockFile block, boolean append) throws IOException {
    File name = block.name();
    boolean linked = links.target(name) != null;
    if (append && (linked || block.partition != null || name.length() > 0)) {
      // Spark reopens a file only to cut a failed write off it.
      return new FileOutputStream(block.toPath().toFile(), true);
    }
    if (linked) {
      block.delete();
    }
    int home = dirs.volumeOf(name.getPath());
    if (dirs.isObserving()) {
      FileOutputStream out = new FileOutputStream(name, append);
      return new PlacedStream(
          out,
          append,
          0,
          leases.adopt(block.kind, home),
          new BlockAnchor(block, name, dirs),
          leases);
    }
    long untried = dirs.writable;
    Lease lease = firstLease(block.kind, home);
    while (lease != null) {
      try {
        return openOn(lease, block, home, append);
      } catch (IOException e) {
        lease.leave();
        untried &= ~AppDirs.bit(lease.volume);
        lease = lease.successor(0, untried & ~dirs.flash);
      }
    }
    return new FileOutputStream(name, append);
  }

  /**
   * The file from which the bypass writer reads a partition back. That writer takes a missing or
   * short file for all there was, so a loss has to be found here.
   */
  File writtenPartition(BlockFile block) throws IOException {
    File location = block.partition;
    if (location == null) {
      return block;
    }
    long foundBytes = location.length();
    if (foundBytes != block.partitionBytes) {
      throw new IOException(
          "Partition file "
              + location
              + " was lost: it has "
              + foundBytes
              + " of its "
              + block.partitionBytes
              + " bytes");
    }
    return new WrittenPartition(location, links);
  }

  /** Gives a finished file a new name, which may be on another disk, without copying it. */
  void move(File from, File to) throws IOException {
    rename(from, to);
    if (SparkNames.kindOf(to.getName()) == Kind.OUTPUT) {
      links.reportPromoted(to);
    }
  }

  private void rename(File from, File to) throws IOException {
    File target = links.target(from);
    File location = target != null ? target : from;
    int volume = dirs.volumeOf(location.getPath());
    boolean ours =
        !dirs.isObserving() && volume != Message.NO_VOLUME && wrap(to) instanceof BlockFile;
    if (target == null && (!ours || volume == dirs.volumeOf(to.getPath()))) {
      Files.move(from.toPath(), to.toPath());
      return;
    }
    File renamed = ours ? SparkNames.inStore(to, volume, dirs) : null;
    if (renamed != null && AppDirs.makeDir(renamed.getParentFile()) && location.renameTo(renamed)) {
      try {
        Files.createSymbolicLink(to.toPath(), renamed.toPath());
      } catch (IOException e) {
        renamed.renameTo(location);
        throw e;
      }
    } else {
      // The drive has no room even for a name, or has lost the file.
      Files.move(location.toPath(), to.toPath());
    }
    if (target != null) {
      new File(from.getPath()).delete();
    }
  }

  private @Nullable Lease firstLease(Kind kind, int home) {
    if (kind != Kind.PARTITION) {
      return leases.place(kind, 0, dirs.writable, home);
    }
    Lease shared = partitionLease.get();
    Lease lease = shared == null ? null : shared.join();
    lease = lease != null ? lease : leases.place(kind, 0, dirs.writable, Message.NO_VOLUME);
    partitionLease.set(lease);
    return lease;
  }

  private FileOutputStream openOn(Lease lease, BlockFile block, int home, boolean append)
      throws IOException {
    File name = block.name();
    boolean atHome = lease.volume == home && block.kind != Kind.PARTITION;
    File location = atHome ? name : SparkNames.inStore(block, lease.volume, dirs);
    AppDirs.makeDir(location.getParentFile());
    FileOutputStream out = new FileOutputStream(location, append);
    try {
      if (!atHome) {
        lead(block, location);
      }
    } catch (IOException e) {
      Quietly.close(out);
      location.delete();
      throw e;
    }
    return new PlacedStream(out, append, 0, lease, new BlockAnchor(block, location, dirs), leases);
  }

  private static void lead(BlockFile block, File location) throws IOException {
    File name = block.name();
    if (name.exists()) {
      // Spark made it, empty, with the mode that the shuffle service needs.
      Links.copyPermissions(name, location);
      Files.delete(name.toPath());
    }
    if (block.kind == Kind.PARTITION) {
      block.partition = location;
    } else {
      Files.createSymbolicLink(name.toPath(), location.toPath());
    }
  }

  /** A partition file that had rows, so that if it vanishes now, opening it fails the task. */
  private static final class WrittenPartition extends File {
    private static final long serialVersionUID = 1;
    private final transient Links links;

    WrittenPartition(File location, Links links) {
      super(location.getPath());
      this.links = links;
    }

    @Override
    public boolean exists() {
      return true;
    }

    @Override
    public boolean delete() {
      return links.delete(this, Kind.PARTITION);
    }
  }
}
