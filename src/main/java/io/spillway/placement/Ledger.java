package io.spillway.placement;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The node's one account of space that is used and promised. A single lock guards all of it, and
 * nothing under that lock does I/O.
 */
public final class Ledger {
  /** A container may run a few JVMs, but not open connections without end. */
  static final int MAX_SESSIONS = 16;

  final List<Volume> volumes = new ArrayList<>();
  final Policy policy;
  final FairShares shares;
  final MovePolicy movePolicy;
  final PlacementListener listener;
  Journal journal = Journal.NONE;
  private int lastAccountNumber;
  private final List<Volume> flash;
  private final LongSupplier nanoClock;
  private final Map<String, Account> accounts = new HashMap<>();
  private final Map<String, Container> containers = new HashMap<>();

  /** Creates a ledger of volumes with these ceilings; {@code flashBits} says which are flash. */
  public Ledger(
      List<Ceiling> ceilings, long flashBits, PlacementListener listener, LongSupplier nanoClock) {
    for (int index = 0; index < ceilings.size(); index++) {
      volumes.add(new Volume(index, (flashBits >>> index & 1) != 0, ceilings.get(index)));
    }
    flash = volumes.stream().filter(volume -> volume.flash).collect(toList());
    List<Volume> hdds = volumes.stream().filter(volume -> !volume.flash).collect(toList());
    shares = new FairShares(accounts.values(), flash, nanoClock.getAsLong());
    movePolicy = new MovePolicy(flash, shares);
    policy = new Policy(flash, hdds, shares);
    this.listener = listener;
    this.nanoClock = nanoClock;
  }

  public synchronized void applicationStarted(String appId, String user) {
    accountOf(appId, user);
  }

  public synchronized void containerStarted(
      String appId, String user, String containerId, Role role) {
    Account account = accountOf(appId, user);
    containers.putIfAbsent(containerId, new Container(account, role));
    if (role != Role.APPLICATION_MASTER) {
      markActive(account);
    }
  }

  public synchronized void containerFailed(String appId, String user) {
    accountOf(appId, user).hasFailedHere = true;
  }

  public synchronized void containerEnded(String containerId) {
    Container container = containers.remove(containerId);
    if (container != null) {
      ImmutableList.copyOf(container.sessions).forEach(Session::close);
    }
  }

  /** Whether it matters now which applications' output is being read. */
  public synchronized boolean wantsReads() {
    return movePolicy.isWanted();
  }

  public synchronized void outputRead(String appId) {
    Account account = accounts.get(appId);
    if (account != null) {
      account.readAt = now();
    }
  }

  public synchronized void setWriteBudgetSpent(int volume, double share) {
    volumes.get(volume).writeBudgetSpent = share;
  }

  /** Returns its last figures. Its files stay in each volume's sum until a scan finds them gone. */
  public synchronized @Nullable ApplicationStatus applicationEnded(String appId) {
    Account account = accounts.remove(appId);
    if (account == null) {
      return null;
    }
    journal.ended(account.number);
    return new ApplicationStatus(appId, account);
  }

  public synchronized List<ApplicationStatus> applications() {
    return accounts.entrySet().stream()
        .map(app -> new ApplicationStatus(app.getKey(), app.getValue()))
        .collect(toList());
  }

  /** What running applications hold, on both tiers. */
  public synchronized long temporaryBytes() {
    long bytes = 0;
    for (Volume volume : volumes) {
      long held =
          accounts.values().stream().mapToLong(account -> account.heldBytes[volume.index]).sum();
      bytes += Math.min(held, volume.reading.capacityBytes);
    }
    return bytes;
  }

  public synchronized void recordIn(Journal journal) {
    this.journal = journal;
  }

  public synchronized void configure(int volume, Ceiling ceiling, boolean draining) {
    volumes.get(volume).ceiling = ceiling;
    volumes.get(volume).draining = draining;
  }

  /** Returns null unless the container is live and has sessions to spare. */
  public synchronized @Nullable Session openSession(String containerId) {
    Container container = containers.get(containerId);
    if (container == null || container.sessions.size() >= MAX_SESSIONS) {
      return null;
    }
    Session session = new Session(this, container);
    container.sessions.add(session);
    return session;
  }

  /** The volume for a container's work dir, or {@link Message#NO_VOLUME}. */
  public synchronized int placeScratch(String containerId) {
    Container container = containers.get(containerId);
    if (container == null) {
      return placeForNodeManager(0, -1L);
    }
    Request request = new Request(container, Kind.SCRATCH, 0, -1L, Message.NO_VOLUME);
    Decision placement = place(request);
    if (placement == null) {
      return Message.NO_VOLUME;
    }
    listener.allocated(Kind.SCRATCH, placement.reason, 1);
    return placement.volume.index;
  }

  /** The hard disk for a control file or a localized one, or {@link Message#NO_VOLUME}. */
  public synchronized int placeForNodeManager(long hintBytes, long candidates) {
    Volume hdd = policy.forNodeManager(hintBytes, candidates, now());
    if (hdd == null) {
      return Message.NO_VOLUME;
    }
    listener.allocated(Kind.OTHER, Reason.KEPT_ON_HDD, 1);
    return hdd.index;
  }

  public synchronized void setGoodInYarn(int volume, boolean good) {
    volumes.get(volume).goodInYarn = good;
  }

  /** Must come before the probe that {@link #endProbe} reports. */
  public synchronized void beginProbe(int volume) {
    volumes.get(volume).beginProbe();
  }

  public synchronized void endProbe(int index, Reading reading) {
    Volume volume = volumes.get(index);
    boolean remounted = volume.reading.device != reading.device;
    volume.endProbe(reading, now());
    if (remounted) {
      for (Volume each : volumes) {
        each.siblings =
            volumes.stream()
                .filter(other -> other.flash == each.flash)
                .filter(other -> other.reading.device == each.reading.device)
                .collect(toList());
      }
    }
    shares.refreshIfDue(now());
  }

  /** Must come before the scan that {@link #endScan} reports. */
  public synchronized void beginScan(int volume) {
    accounts.values().forEach(account -> account.writtenSinceScanBegan[volume] = 0);
  }

  /**
   * Replaces what agents have reported with what each application's dir was found to hold. The keys
   * are "user/application", since any user can make a dir with another's application's name.
   */
  public synchronized void endScan(int index, Map<String, Long> bytesByApplication) {
    Volume volume = volumes.get(index);
    // A sparse file can claim any size.
    Map<String, Long> found =
        Maps.transformValues(
            bytesByApplication, bytes -> Math.min(bytes, volume.reading.usedBytes));
    volume.applications = found.size();
    volume.heldBytes = found.values().stream().mapToLong(Long::longValue).sum();
    accounts.forEach(
        (appId, account) -> {
          long meanwhile = account.writtenSinceScanBegan[index];
          account.heldBytes[index] = found.getOrDefault(account.user + '/' + appId, 0L) + meanwhile;
          volume.heldBytes += meanwhile;
        });
  }

  public synchronized VolumeStatus status(int volume) {
    return new VolumeStatus(volumes.get(volume), now());
  }

  public synchronized List<VolumeStatus> status() {
    long now = now();
    return volumes.stream().map(volume -> new VolumeStatus(volume, now)).collect(toList());
  }

  @Nullable Decision place(Request request) {
    long now = now();
    Decision placement = policy.place(request, now);
    if (placement != null
        && (placement.reason == Reason.FLASH_FULL || placement.reason == Reason.HELD_BACK)) {
      flash.forEach(volume -> volume.markTight(now));
    }
    return placement;
  }

  boolean hasFlash() {
    return !flash.isEmpty();
  }

  void markActive(Account account) {
    account.activeAt = now();
    shares.admit(account);
  }

  private Account accountOf(String appId, String user) {
    return accounts.computeIfAbsent(
        appId, unused -> new Account(user, ++lastAccountNumber, volumes.size(), flash, now()));
  }

  long now() {
    return nanoClock.getAsLong();
  }
}
