package io.spillway.nodemanager.disks;

import io.spillway.nodemanager.support.Background;
import io.spillway.placement.Ceiling;
import io.spillway.placement.Health;
import io.spillway.placement.Ledger;
import io.spillway.placement.Reading;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Settings;
import io.spillway.volume.Dirs;
import io.spillway.volume.Probe;
import io.spillway.volume.WriteTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Map;
import java.util.function.Supplier;

/** Keeps the ledger up to date on one volume. */
public final class VolumeWatch {
  /** A launch makes dirs on every good drive, and fails if one has no block left for them. */
  private static final double NEARLY_FULL_SHARE = 0.98;

  private static final long FLASH_PROBE_MILLIS = 100;
  private static final long HDD_PROBE_MILLIS = 1000;
  private static final long FLASH_SCAN_MILLIS = 2000;
  private static final long HDD_SCAN_MILLIS = 60_000;

  /** Under a size ceiling only a scan sees what bypasses the agents, so it is needed more often. */
  private static final long SIZE_CEILING_SCAN_MILLIS = 250;

  private final int volume;
  private final Supplier<Settings> settings;
  private final LocalDir dir;
  private final Path path;
  private final Probe probe;
  private final WriteTest writeTest;
  private final Remounts remounts;
  private final Ledger ledger;

  /** What the probe alone last found. */
  private volatile Health seen = Health.SILENT;

  /** Once set, it stays so until the drive is under its ceiling again. */
  private boolean nearlyFull;

  public VolumeWatch(int volume, Supplier<Settings> settings, Ledger ledger) {
    this.settings = settings;
    this.volume = volume;
    this.dir = settings.get().localDirs.get(volume);
    this.path = Paths.get(dir.path);
    this.probe = Probe.of(dir, settings.get());
    this.writeTest = new WriteTest(path, dir.flash);
    this.remounts = new Remounts(path);
    this.ledger = ledger;
  }

  public void start(Background background) {
    background.every(
        dir.flash ? FLASH_PROBE_MILLIS : HDD_PROBE_MILLIS, "probe " + dir.path, this::probe);
    background.soonAndEvery(
        writeTest.periodMillis(), "test writes in " + dir.path, this::testWrites);
    if (dir.flash) {
      background.sparingly(this::flashScanMillis, "scan " + dir.path, this::scan);
    } else {
      background.soonAndSparingly(HDD_SCAN_MILLIS, "scan " + dir.path, this::scan);
    }
  }

  public synchronized void probe() {
    ledger.beginProbe(volume);
    Reading reading = probe.read();
    if (dir.flash && reading.health() == Health.READY) {
      reading = withItsTree(reading);
    }
    seen = reading.health();
    ledger.endProbe(volume, seen == Health.READY ? tested(reading) : reading);
  }

  private Reading withItsTree(Reading reading) {
    try {
      remounts.check();
    } catch (IOException e) {
      return Reading.unusable(Health.FAILED);
    }
    // Without its tree a dir passes YARN's disk check, and fails every launch.
    return Files.notExists(path.resolve("usercache")) ? Reading.unusable(Health.MISSING) : reading;
  }

  private Reading tested(Reading reading) {
    nearlyFull =
        !reading.isUnder(ceiling()) && (nearlyFull || reading.usedShare() > NEARLY_FULL_SHARE);
    Health verdict = writeTest.verdict();
    if (verdict == Health.FAILED) {
      return Reading.unusable(verdict);
    }
    return reading.with(verdict == Health.READY && nearlyFull ? Health.FULL : verdict);
  }

  private void testWrites() {
    if (seen == Health.READY) {
      writeTest.run();
    } else {
      writeTest.reset();
    }
  }

  private long flashScanMillis() {
    return ceiling().isSize() ? SIZE_CEILING_SCAN_MILLIS : FLASH_SCAN_MILLIS;
  }

  private Ceiling ceiling() {
    return settings.get().localDirs.get(volume).ceiling;
  }

  // A dir that cannot be listed looks empty, which must not be taken for drained.
  private void scan() {
    if (seen == Health.READY) {
      ledger.beginScan(volume);
      Map<String, Long> found = Dirs.bytesByApplication(path);
      if (path.resolve("usercache").toFile().list() != null) {
        ledger.endScan(volume, found);
      }
    }
  }
}
