package io.spillway.placement;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The accounts of the running applications, by their ids. */
final class Accounts {
  private final Volumes volumes;
  private final Map<String, Account> byId = new HashMap<>();
  private final ListMultimap<String, Account> byUser = ArrayListMultimap.create();
  private int lastNumber;

  Accounts(Volumes volumes) {
    this.volumes = volumes;
  }

  /** Returns the application's account, which it opens if there is none. */
  Account open(String appId, String user, long now) {
    Account account = byId.get(appId);
    if (account == null) {
      account = new Account(appId, user, ++lastNumber, volumes, now);
      byId.put(appId, account);
      byUser.put(user, account);
    }
    return account;
  }

  @Nullable Account find(String appId) {
    return byId.get(appId);
  }

  @Nullable Account close(String appId) {
    Account account = byId.remove(appId);
    if (account != null) {
      byUser.remove(account.user, account);
    }
    return account;
  }

  List<Account> of(String user) {
    return byUser.get(user);
  }

  void forEachUser(BiConsumer<String, List<Account>> action) {
    Multimaps.asMap(byUser).forEach(action);
  }

  /** A view that follows later changes. */
  Collection<Account> all() {
    return byId.values();
  }

  List<ApplicationStatus> status() {
    return all().stream().map(ApplicationStatus::new).collect(toList());
  }

  long heldBytes() {
    long bytes = 0;
    for (Volume volume : volumes.all) {
      bytes +=
          volume.atMostCapacity(all().stream().mapToLong(app -> app.heldOn(volume).bytes()).sum());
    }
    return bytes;
  }

  void beginScan(Volume volume, long now) {
    volume.beginScan(now);
    all().forEach(account -> account.heldOn(volume).beginScan());
  }

  /**
   * Tells {@code surplus} of each application that holds more than was reported.
   *
   * @param unseen the applications that may have files there which a scan cannot see
   */
  void endScan(
      Volume volume,
      Map<String, Long> bytesByApplication,
      Collection<Account> unseen,
      long now,
      ObjLongConsumer<Account> surplus) {
    // A sparse file can claim any size.
    Map<String, Long> found =
        Maps.transformValues(
            bytesByApplication, bytes -> Math.min(bytes, volume.reading().usedBytes));
    long total = found.values().stream().mapToLong(Long::longValue).sum();
    for (Map.Entry<String, Account> app : byId.entrySet()) {
      Account account = app.getValue();
      long foundBytes = found.getOrDefault(account.user + '/' + app.getKey(), 0L);
      if (foundBytes > account.heldOn(volume).bytes()) {
        surplus.accept(account, foundBytes - account.heldOn(volume).bytes());
      }
      total += account.heldOn(volume).endScan(foundBytes, now);
    }
    Set<String> present =
        new HashSet<>(Maps.filterValues(bytesByApplication, bytes -> bytes > 0).keySet());
    unseen.forEach(account -> present.add(account.user + '/' + account.id));
    volume.endScan(present.size(), total, now);
  }
}
