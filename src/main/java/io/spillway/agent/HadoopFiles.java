package io.spillway.agent;

import static java.util.Objects.requireNonNull;

import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Places, opens and finds the files that go through LocalDirAllocator. */
final class HadoopFiles {
  private final AppDirs dirs;
  private final Leases leases;
  private final Links links;
  private final Allocations allocations = new Allocations();
  private final Map<Integer, LinkReserve> reserves = new HashMap<>();
  private volatile @Nullable AllocatorDirs lastUsed;

  /** Nothing has room, which the caller must hear in Hadoop's own exception. */
  static final class NoRoomException extends Exception {
    private static final long serialVersionUID = 1;

    NoRoomException(String message) {
      super(message);
    }
  }

  HadoopFiles(AppDirs dirs, Leases leases, Links links) {
    this.dirs = dirs;
    this.leases = leases;
    this.links = links;
    for (int volume = 0; volume < dirs.count(); volume++) {
      if (dirs.isFlash(volume)) {
        reserves.put(volume, new LinkReserve(dirs, volume));
      }
    }
  }

  /** The path for a new file, or null if the setting names no hard disk of this application's. */
  @Nullable String allocate(String setting, String name, long sizeHint, boolean checkWrite)
      throws NoRoomException {
    AllocatorDirs choices = allocatorDirs(setting);
    if (dirs.isObserving() || (choices.volumes & ~dirs.flash) == 0 || name.isEmpty()) {
      return null;
    }
    Kind kind = HadoopNames.kindOf(name);
    long untried = choices.volumes;
    Lease lease = leases.place(kind, sizeHint, untried, Message.NO_VOLUME);
    while (lease != null) {
      File file = new File(choices.dirOn(lease.volume), name);
      if (prepare(file, lease, checkWrite)) {
        allocations.add(file.getPath(), lease);
        return file.getPath();
      }
      lease.leave();
      untried &= ~AppDirs.bit(lease.volume);
      lease = leases.placeAgain(kind, sizeHint, untried);
    }
    throw new NoRoomException(
        "Could not find any valid local directory for "
            + name
            + " with requested size "
            + sizeHint
            + " in "
            + setting);
  }

  /** Looks on flash that YARN left out of this container's dirs, for another container's output. */
  @Nullable String findOnHiddenFlash(String setting, String name) {
    long hidden = dirs.flash & ~dirs.writable;
    AllocatorDirs own = hidden == 0 ? null : allocatorDirs(setting);
    // Flash comes last, since YARN may have left it out because it hangs.
    if (own == null || own.volumes == 0 || own.holds(name)) {
      return null;
    }
    for (int volume = 0; volume < dirs.count(); volume++) {
      File file = new File(dirs.appDir(volume), name);
      if ((hidden & AppDirs.bit(volume)) != 0 && file.isFile()) {
        return file.getPath();
      }
    }
    return null;
  }

  FileOutputStream open(File file, boolean append) throws IOException {
    int volume = dirs.volumeOfManaged(file.getPath());
    if (volume == Message.NO_VOLUME) {
      return new FileOutputStream(file, append);
    }
    LinkReserve reserve = reserves.get(volume);
    Lease lease = allocations.claim(file.getPath());
    FileOutputStream out = null;
    boolean leased = lease != null || reserve != null || dirs.isObserving();
    try {
      out = create(file, append, reserve);
      // A link means that the file was rescued before, and is on a hard disk whatever its name.
      leased &= reserve == null || links.target(file) == null;
    } finally {
      if (lease != null && (out == null || !leased)) {
        lease.leave();
      }
    }
    if (!leased) {
      return out;
    }
    lease = lease != null ? lease : leases.adopt(HadoopNames.kindOf(file.getPath()), volume);
    Anchor anchor = AllocatedName.ofOpened(file, dirs, reserve);
    return new PlacedStream(out, append, append ? file.length() : 0, lease, anchor, leases);
  }

  void watchAllocations() {
    allocations.watch();
  }

  LinkReserve reserveOn(int flashVolume) {
    return requireNonNull(reserves.get(flashVolume));
  }

  boolean rename(File from, File to) {
    int volume = dirs.volumeOfManaged(to.getPath());
    if (volume == Message.NO_VOLUME) {
      return from.renameTo(to);
    }
    File replaced = from.equals(to) ? null : links.target(to);
    boolean renamed =
        from.renameTo(to) || (madeRoom(reserves.get(volume), to) && from.renameTo(to));
    if (renamed && replaced != null && !replaced.equals(links.target(to))) {
      links.delete(replaced, HadoopNames.kindOf(to.getPath()));
    }
    if (renamed
        && HadoopNames.kindOf(from.getPath()) == Kind.SPILL
        && HadoopNames.kindOf(to.getPath()) == Kind.OUTPUT) {
      links.reportPromoted(to);
    }
    return renamed;
  }

  private static FileOutputStream create(File file, boolean append, @Nullable LinkReserve reserve)
      throws IOException {
    try {
      return new FileOutputStream(file, append);
    } catch (FileNotFoundException e) {
      if (!madeRoom(reserve, file)) {
        throw e;
      }
      return new FileOutputStream(file, append);
    }
  }

  private static boolean madeRoom(@Nullable LinkReserve reserve, File beside) {
    File dir = beside.getParentFile();
    return reserve != null && dir != null && dir.canWrite() && reserve.giveUpOne();
  }

  // On flash, everything that the file will need besides its own blocks is made while there is
  // room.
  private boolean prepare(File file, Lease lease, boolean checkWrite) {
    File parent = requireNonNull(file.getParentFile());
    if (checkWrite && !(AppDirs.makeDir(parent) && parent.canWrite())) {
      return false;
    }
    LinkReserve reserve = reserves.get(lease.volume);
    if (reserve == null) {
      return true;
    }
    File outputDir = HadoopNames.loneSpillDir(file);
    return reserve.fill() && (outputDir == null || AppDirs.makeDir(outputDir));
  }

  private AllocatorDirs allocatorDirs(String setting) {
    AllocatorDirs known = lastUsed;
    if (known == null || !known.setting.equals(setting)) {
      known = new AllocatorDirs(setting, dirs);
      lastUsed = known;
    }
    return known;
  }
}
