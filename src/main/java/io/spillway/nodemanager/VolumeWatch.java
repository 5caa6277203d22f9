package io.spillway.nodemanager;

import com.google.common.collect.ImmutableMap;
import io.spillway.placement.Health;
import io.spillway.placement.Ledger;
import io.spillway.placement.Reading;
import io.spillway.settings.LocalDir;
import io.spillway.settings.Settings;
import io.spillway.volume.Dirs;
import io.spillway.volume.Probe;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the ledger, YARN and the log up to date on one volume. */
final class VolumeWatch {
  private static final Logger LOG = LoggerFactory.getLogger(VolumeWatch.class);

  private static final double BRIM_SHARE = 0.98;

  private final int volume;
  private final LocalDir dir;
  private final Path path;
  private final Probe probe;
  private final Ledger ledger;
  private final YarnDirs yarn;
  private volatile Health health = Health.READY;
  private boolean brimming;

  VolumeWatch(int volume, Settings settings, Ledger ledger, YarnDirs yarn) {
    this.volume = volume;
    this.dir = settings.localDirs.get(volume);
    this.path = Paths.get(dir.path);
    this.probe = new Probe(path, dir.flash && settings.requireMount);
    this.ledger = ledger;
    this.yarn = yarn;
  }

  void start(Chores chores) {
    String probing = "probe " + dir.path;
    chores.once(probing, this::probe);
    chores.every(dir.flash ? 100 : 1000, probing, this::probe);
    if (dir.flash) {
      String scanning = "scan " + dir.path;
      // Under a size ceiling only a scan sees what bypasses the agents, or was there before.
      if (dir.ceiling.isSize()) {
        chores.once(scanning, this::scan);
      }
      chores.sparingly(dir.ceiling.isSize() ? 250 : 2000, scanning, this::scan);
    }
  }

  private void probe() throws ReflectiveOperationException {
    ledger.beginProbe(volume);
    Reading reading = probe.read();
    ledger.endProbe(volume, reading);
    Health before = health;
    health = reading.health();
    if (!dir.flash) {
      return;
    }
    if (health != before) {
      String state = Probe.explain(health);
      LOG.warn("Spillway: flash dir {} {}", dir.path, state);
      yarn.report(dir.path, health == Health.READY ? null : "Spillway: it " + state);
    }
    // A launch makes dirs on every good drive, and fails if one has no block left for them.
    if (health == Health.READY && (brimming ? reading.isUnder(dir.ceiling) : isBrimming(reading))) {
      brimming = !brimming;
      yarn.checkNow();
    }
    if (health == Health.MISSING) {
      // YARN lays out its own tree in it when it hears that the dir is back.
      path.toFile().mkdirs();
    }
  }

  private boolean isBrimming(Reading reading) {
    return reading.usedShare() > BRIM_SHARE && !reading.isUnder(dir.ceiling);
  }

  private void scan() {
    ledger.beginScan(volume);
    ledger.endScan(
        volume, health == Health.READY ? Dirs.bytesByApplication(path) : ImmutableMap.of());
  }
}
