package io.spillway.nodemanager;

import com.google.common.collect.ImmutableMap;
import io.spillway.placement.Ceiling;
import io.spillway.placement.Health;
import io.spillway.placement.Ledger;
import io.spillway.placement.Reading;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Settings;
import io.spillway.volume.Dirs;
import io.spillway.volume.Probe;
import io.spillway.volume.WriteTest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.function.Supplier;

/** Keeps the ledger up to date on one volume. */
final class VolumeWatch {
  private static final double BRIM_SHARE = 0.98;

  private final int volume;
  private final Supplier<Settings> settings;
  private final LocalDir dir;
  private final Path path;
  private final Probe probe;
  private final WriteTest writeTest;
  private final Ledger ledger;

  /** What the probe alone last found. */
  private volatile Health seen = Health.SILENT;

  private boolean brimming;
  private int scanTurns;

  VolumeWatch(int volume, Supplier<Settings> settings, Ledger ledger) {
    this.settings = settings;
    this.volume = volume;
    this.dir = settings.get().localDirs.get(volume);
    this.path = Paths.get(dir.path);
    this.probe = new Probe(path, dir.flash && settings.get().requireMount);
    this.writeTest = new WriteTest(path, dir.flash);
    this.ledger = ledger;
  }

  void start(Chores chores) {
    chores.nowAndEvery(dir.flash ? 100 : 1000, "probe " + dir.path, this::probe);
    chores.every(writeTest.periodMillis(), "test writes in " + dir.path, this::testWrites);
    if (dir.flash) {
      chores.nowAndSparingly(250, "scan " + dir.path, this::scanFlash);
    } else {
      chores.sparingly(60_000, "scan " + dir.path, this::scan);
    }
  }

  private void probe() {
    ledger.beginProbe(volume);
    Reading reading = probe.read();
    // Without its tree a dir passes YARN's disk check, and fails every launch.
    Path users = path.resolve("usercache");
    if (dir.flash && reading.health() == Health.READY && Files.notExists(users)) {
      reading = Reading.unusable(Health.MISSING);
    }
    seen = reading.health();
    ledger.endProbe(volume, seen == Health.READY ? tested(reading) : reading);
    if (dir.flash && seen == Health.MISSING && path.toFile().mkdirs()) {
      // YARN makes the dir for any user to enter, whatever the umask.
      path.toFile().setExecutable(true, false);
      path.toFile().setReadable(true, false);
    }
  }

  private Reading tested(Reading reading) {
    // A launch makes dirs on every good drive, and fails if one has no block left for them.
    brimming = !reading.isUnder(ceiling()) && (brimming || reading.usedShare() > BRIM_SHARE);
    Health verdict = writeTest.verdict();
    if (verdict == Health.FAILED) {
      return Reading.unusable(verdict);
    }
    return reading.with(verdict == Health.READY && brimming ? Health.FULL : verdict);
  }

  private void testWrites() {
    if (seen == Health.READY) {
      writeTest.run();
    } else {
      writeTest.reset();
    }
  }

  // Under a size ceiling only a scan sees what bypasses the agents, so it is needed more often.
  private void scanFlash() {
    if (scanTurns++ % 8 == 0 || ceiling().isSize()) {
      scan();
    }
  }

  private Ceiling ceiling() {
    return settings.get().localDirs.get(volume).ceiling;
  }

  private void scan() {
    ledger.beginScan(volume);
    ledger.endScan(
        volume, seen == Health.READY ? Dirs.bytesByApplication(path) : ImmutableMap.of());
  }
}
