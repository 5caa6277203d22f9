package io.spillway.nodemanager.disks;

import io.spillway.nodemanager.support.Background;
import io.spillway.placement.Ledger;
import io.spillway.placement.Traffic;
import io.spillway.placement.VolumeStatus;
import io.spillway.settings.Settings;
import io.spillway.volume.Devices;
import io.spillway.volume.WriteBudget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.function.Supplier;

/** Tells the ledger how much of one flash drive's write budget is spent. */
public final class WearWatch {
  private final int volume;
  private final Path dir;
  private final Supplier<Settings> settings;
  private final Ledger ledger;
  private final WriteBudget budget;

  public WearWatch(int volume, Supplier<Settings> settings, Ledger ledger) throws IOException {
    this.volume = volume;
    this.dir = Paths.get(settings.get().localDirs.get(volume).path);
    this.settings = settings;
    this.ledger = ledger;
    String name = "wear" + dir.toAbsolutePath().toString().replace('/', '-');
    String bootId = Files.readAllLines(Paths.get("/proc/sys/kernel/random/boot_id")).get(0);
    budget = new WriteBudget(settings.get().stateDir().resolve(name), bootId);
  }

  public void start(Background background) {
    String task = "keep the write budget of " + dir;
    background.once("read the stored write budget of " + dir, budget::load);
    background.every(1000, task, this::update);
  }

  private void update() throws IOException {
    double driveWritesPerDay = settings.get().driveWritesPerDay;
    if (driveWritesPerDay == 0) {
      budget.pause();
      ledger.setWriteBudgetSpent(volume, 0);
      return;
    }
    VolumeStatus status = ledger.status(volume);
    if (!status.health.isReadable()) {
      return;
    }
    Traffic traffic = Devices.trafficOf(status.device);
    if (traffic == Traffic.UNKNOWN) {
      throw new IOException(dir + " is not on a block device whose writes the kernel counts");
    }
    double bytesPerDay = driveWritesPerDay * (double) status.capacityBytes;
    double spent = budget.update(traffic.writtenBytes, bytesPerDay, System.currentTimeMillis());
    ledger.setWriteBudgetSpent(volume, spent);
    budget.storeIfDue();
  }
}
