package io.spillway.placement;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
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
  final Tally tally;
  private final LongSupplier nanoClock;
  private final Map<String, Account> accounts = new HashMap<>();
  private final Map<String, Tenant> tenants = new HashMap<>();
  private int liveApplications;

  /** Creates a ledger of volumes with these ceilings; {@code flash} has a bit for each on flash. */
  public Ledger(List<Ceiling> ceilings, long flash, Tally tally, LongSupplier nanoClock) {
    for (int index = 0; index < ceilings.size(); index++) {
      volumes.add(new Volume(index, (flash >>> index & 1) != 0, ceilings.get(index)));
    }
    this.policy = new Policy(volumes);
    this.tally = tally;
    this.nanoClock = nanoClock;
  }

  public synchronized void containerStarted(String appId, String containerId, Role role) {
    if (!tenants.containsKey(containerId)) {
      Account account = accounts.computeIfAbsent(appId, unused -> new Account(volumes.size()));
      tenants.put(containerId, new Tenant(account, role));
      liveApplications += account.liveContainers++ == 0 ? 1 : 0;
    }
  }

  public synchronized void containerFailed(String appId) {
    accounts.computeIfAbsent(appId, unused -> new Account(volumes.size())).hasFailedHere = true;
  }

  public synchronized void containerEnded(String containerId) {
    Tenant tenant = tenants.remove(containerId);
    if (tenant != null) {
      ImmutableList.copyOf(tenant.sessions).forEach(Session::close);
      liveApplications -= --tenant.account.liveContainers == 0 ? 1 : 0;
    }
  }

  /** Its files stay in each volume's sum until a scan finds them gone. */
  public synchronized void applicationEnded(String appId) {
    accounts.remove(appId);
  }

  /** Returns null unless the container is live and has sessions to spare. */
  public synchronized @Nullable Session openSession(String containerId) {
    Tenant tenant = tenants.get(containerId);
    if (tenant == null || tenant.sessions.size() >= MAX_SESSIONS) {
      return null;
    }
    Session session = new Session(this, tenant);
    tenant.sessions.add(session);
    return session;
  }

  /** The volume for a container's work dir, or {@link Message#NO_VOLUME}. */
  public synchronized int placeScratch(String containerId) {
    Tenant tenant = tenants.get(containerId);
    if (tenant == null) {
      return placeForNodeManager(0, -1L);
    }
    Request request = new Request(tenant, Kind.SCRATCH, 0, -1L, Message.NO_VOLUME, isContended());
    Placement placement = policy.place(request, now());
    if (placement == null) {
      return Message.NO_VOLUME;
    }
    tally.allocated(Kind.SCRATCH, placement.reason, 1);
    return placement.volume.index;
  }

  /** The hard disk for a control file or a localized one, or {@link Message#NO_VOLUME}. */
  public synchronized int placeForNodeManager(long hintBytes, long candidates) {
    Volume hdd = policy.forNodeManager(hintBytes, candidates, now());
    if (hdd == null) {
      return Message.NO_VOLUME;
    }
    tally.allocated(Kind.OTHER, Reason.KEPT_ON_HDD, 1);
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
    volume.peakBytes = Math.max(volume.peakBytes, volume.usedBytes());
    if (remounted) {
      for (Volume each : volumes) {
        each.siblings =
            volumes.stream()
                .filter(other -> other.flash == each.flash)
                .filter(other -> other.reading.device == each.reading.device)
                .collect(toList());
      }
    }
  }

  /** Must come before the scan that {@link #endScan} reports. */
  public synchronized void beginScan(int volume) {
    accounts.values().forEach(account -> account.writtenSinceScanBegan[volume] = 0);
  }

  /** Replaces what agents have reported with what each application's dir was found to hold. */
  public synchronized void endScan(int index, Map<String, Long> bytesByApplication) {
    Volume volume = volumes.get(index);
    volume.heldBytes = bytesByApplication.values().stream().mapToLong(Long::longValue).sum();
    accounts.forEach(
        (appId, account) -> {
          long meanwhile = account.writtenSinceScanBegan[index];
          account.heldBytes[index] = bytesByApplication.getOrDefault(appId, 0L) + meanwhile;
          volume.heldBytes += meanwhile;
        });
  }

  public synchronized List<VolumeStatus> status() {
    long now = now();
    return volumes.stream().map(volume -> new VolumeStatus(volume, now)).collect(toList());
  }

  boolean isContended() {
    return liveApplications > 1;
  }

  long now() {
    return nanoClock.getAsLong();
  }
}
