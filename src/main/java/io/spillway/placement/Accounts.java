package io.spillway.placement;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Maps;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The accounts of the running applications, by their ids. */
final class Accounts {
  private final Volumes volumes;
  private final Map<String, Account> byId = new HashMap<>();
  private int lastNumber;

  Accounts(Volumes volumes) {
    this.volumes = volumes;
  }

  /** Returns the application's account, which it opens if there is none. */
  Account open(String appId, String user, long now) {
    return byId.computeIfAbsent(
        appId, unused -> new Account(appId, user, ++lastNumber, volumes, now));
  }

  @Nullable Account find(String appId) {
    return byId.get(appId);
  }

  @Nullable Account close(String appId) {
    return byId.remove(appId);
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

  /** Tells {@code surplus} of each application that holds more than was reported. */
  void endScan(
      Volume volume,
      Map<String, Long> bytesByApplication,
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
    volume.endScan(found.size(), total, now);
  }
}
