package io.spillway.placement;

import static io.spillway.protocol.PlacementService.NO_VOLUME;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.spillway.protocol.Kind;
import io.spillway.protocol.PlacementService;
import io.spillway.protocol.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The node's one record of the space that is used and promised. The NodeManager calls it directly,
 * and each agent calls it through a {@link Session}. Both take this object's lock, which guards the
 * whole package's state, and nothing under that lock does I/O.
 */
public final class Ledger {
  @GuardedBy("this")
  private final NodeState node;

  @GuardedBy("this")
  private final Accounts accounts;

  @GuardedBy("this")
  private final Map<String, Container> containers = new HashMap<>();

  /** Creates a ledger of volumes with these ceilings; {@code flashBits} says which are flash. */
  public Ledger(
      List<Ceiling> ceilings, long flashBits, PlacementListener listener, LongSupplier nanoClock) {
    Volumes volumes = new Volumes(ceilings, flashBits);
    accounts = new Accounts(volumes);
    node = new NodeState(volumes, accounts, listener, nanoClock);
  }

  public synchronized void applicationStarted(String appId, String user) {
    accounts.open(appId, user, node.now());
  }

  public synchronized void containerStarted(
      String appId, String user, String containerId, Role role) {
    Container container = new Container(accounts.open(appId, user, node.now()), role, node.now());
    containers.putIfAbsent(containerId, container);
    node.markActive(container);
  }

  public synchronized void containerFailed(String appId, String user) {
    accounts.open(appId, user, node.now()).markFailedHere();
  }

  public synchronized void containerEnded(String containerId) {
    Container container = containers.remove(containerId);
    if (container != null) {
      container.closeSessions();
    }
  }

  public synchronized boolean isLive(String containerId) {
    return containers.containsKey(containerId);
  }

  /** Returns null unless the container is live. */
  public synchronized @Nullable ApplicationStatus applicationOf(String containerId) {
    Container container = containers.get(containerId);
    return container == null ? null : new ApplicationStatus(container.account);
  }

  /** Returns null unless the application is running here, as this user. */
  public synchronized @Nullable WindowSpace windowSpaceOf(String appId, String user) {
    Account account = accounts.find(appId);
    return account == null || !account.user.equals(user)
        ? null
        : new WindowSpace(this, node, account);
  }

  /** Records that a shuffle service is serving the application's output. */
  public synchronized void outputRead(String appId) {
    Account account = accounts.find(appId);
    if (account != null) {
      account.markOutputRead(node.now());
    }
  }

  public synchronized void setWriteBudgetSpent(int volume, double share) {
    node.volumes.get(volume).setWriteBudgetSpent(share);
  }

  /** Returns its last figures. Its files stay in each volume's sum until a scan finds them gone. */
  public synchronized @Nullable ApplicationStatus applicationEnded(String appId) {
    Account account = accounts.close(appId);
    if (account == null) {
      return null;
    }
    containerEnded(serviceIdOf(appId));
    node.journal().ended(account.number);
    account.markEnded();
    return new ApplicationStatus(account);
  }

  /** Returns null unless the application is running here. */
  public synchronized @Nullable ApplicationStatus application(String appId) {
    Account account = accounts.find(appId);
    return account == null ? null : new ApplicationStatus(account);
  }

  public synchronized List<ApplicationStatus> applications() {
    return accounts.status();
  }

  /** What running applications hold, on flash and on hard disks. */
  public synchronized long temporaryBytes() {
    return accounts.heldBytes();
  }

  public synchronized void recordIn(Journal journal) {
    node.recordIn(journal);
  }

  public synchronized void configure(int volume, Ceiling ceiling, boolean draining) {
    node.volumes.get(volume).configure(ceiling, draining);
  }

  public synchronized void setUserLimits(UserLimits limits) {
    node.shares.setLimits(limits);
  }

  /** Returns null unless the container is live and has sessions to spare. */
  public synchronized @Nullable Session openSession(String containerId) {
    Container container = containers.get(containerId);
    if (container == null || !container.acceptsSession()) {
      return null;
    }
    Session session = new Session(this, node, containerId, container);
    container.add(session);
    return session;
  }

  /**
   * A session for what a shuffle service writes. Returns null unless the application is running.
   */
  public synchronized @Nullable Session openServiceSession(String appId) {
    Account account = accounts.find(appId);
    if (account != null) {
      containers.putIfAbsent(
          serviceIdOf(appId), new Container(account, Role.LONG_LIVED, node.now()));
    }
    return openSession(serviceIdOf(appId));
  }

  private static String serviceIdOf(String appId) {
    return "the shuffle service of " + appId;
  }

  /** The volume for a container's work dir, or {@link PlacementService#NO_VOLUME}. */
  public synchronized int placeWorkDir(String containerId) {
    Container container = containers.get(containerId);
    if (container == null) {
      return placeForNodeManager(0, Volumes.ANY);
    }
    Decision decision = node.place(new Request(container, Kind.SCRATCH, 0, Volumes.ANY, NO_VOLUME));
    if (decision == null) {
      return NO_VOLUME;
    }
    node.listener.allocated(Kind.SCRATCH, decision.reason, 1);
    container.placeWorkDirOn(decision.volume);
    return decision.volume.index;
  }

  /** The hard disk for a control file or a localized one, or {@link PlacementService#NO_VOLUME}. */
  public synchronized int placeForNodeManager(long hintBytes, long candidates) {
    Volume hdd = node.policy.forNodeManager(hintBytes, candidates, node.now());
    if (hdd == null) {
      return NO_VOLUME;
    }
    node.listener.allocated(Kind.OTHER, Reason.KEPT_ON_HDD, 1);
    return hdd.index;
  }

  public synchronized void setGoodInYarn(int volume, boolean good) {
    node.volumes.get(volume).setGoodInYarn(good);
  }

  /** Must come before the probe that {@link #endProbe} reports. */
  public synchronized void beginProbe(int volume) {
    node.volumes.get(volume).beginProbe();
  }

  public synchronized void endProbe(int volume, Reading reading) {
    node.volumes.endProbe(volume, reading, node.now());
    node.refresh();
  }

  /** Must come before the scan that {@link #endScan} reports. */
  public synchronized void beginScan(int volume) {
    accounts.beginScan(node.volumes.get(volume), node.now());
  }

  /**
   * Replaces what agents have reported with what each application's dir was found to hold. The keys
   * are "user/application", since any user can make a dir with another's application's name.
   */
  public synchronized void endScan(int volume, Map<String, Long> bytesByApplication) {
    NodeState state = node;
    long now = node.now();
    Volume scanned = node.volumes.get(volume);
    Set<Account> unreported =
        containers.values().stream()
            .filter(container -> container.lacksAgent(now))
            .map(container -> container.account)
            .collect(toSet());
    // A work dir may be closed to the NodeManager.
    Set<Account> unseen =
        containers.values().stream()
            .filter(container -> container.mayWorkOn(scanned))
            .map(container -> container.account)
            .collect(toSet());
    accounts.endScan(
        scanned,
        bytesByApplication,
        unseen,
        now,
        (account, bytes) -> {
          if (unreported.contains(account)) {
            state.foundUnreported(account, scanned, bytes);
          }
        });
  }

  public synchronized VolumeStatus status(int volume) {
    return new VolumeStatus(node.volumes.get(volume), node.volumes.allFlash, node.now());
  }

  public synchronized List<VolumeStatus> status() {
    return node.volumes.all.stream().map(volume -> status(volume.index)).collect(toList());
  }
}
