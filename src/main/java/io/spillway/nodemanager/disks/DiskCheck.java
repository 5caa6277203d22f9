package io.spillway.nodemanager.disks;

import io.spillway.nodemanager.disks.YarnDirs.Standing;
import io.spillway.placement.Health;
import io.spillway.placement.Ledger;
import io.spillway.placement.VolumeStatus;
import io.spillway.volume.Probe;
import java.io.File;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps YARN's view of one flash dir in step with the probes, and logs each change. It is a task of
 * its own, since the probe of a hung drive never returns.
 */
public final class DiskCheck {
  public static final long ROUND_MILLIS = 100;

  private static final Logger LOG = LoggerFactory.getLogger(DiskCheck.class);

  // Silence is counted in rounds, so that a pause of the whole JVM is not taken for it.
  private static final int SILENT_ROUNDS_TO_CLOSE = 5;

  /** A drive that is only slow must keep serving its shuffle output. */
  private static final int SILENT_ROUNDS_TO_FAIL = 300;

  private static final int FIRST_PAUSE_ROUNDS = 5;
  private static final int LONGEST_PAUSE_ROUNDS = 600;

  private final int volume;
  private final String dir;
  private final Ledger ledger;
  private final YarnDirs yarn;
  private final Runnable probe;
  private Standing wanted = Standing.GOOD;
  private String state = Probe.explain(Health.READY);
  private int silentRounds;
  private int disagreeingRounds;
  private int pauseRounds = FIRST_PAUSE_ROUNDS;
  private int restingRounds;

  public DiskCheck(int volume, String dir, Ledger ledger, YarnDirs yarn, Runnable probe) {
    this.probe = probe;
    this.volume = volume;
    this.dir = dir;
    this.ledger = ledger;
    this.yarn = yarn;
  }

  public void round() throws ReflectiveOperationException {
    if (restingRounds > 0) {
      restingRounds--;
      return;
    }
    if (wanted != Standing.GOOD && standingFor(ledger.status(volume)) == Standing.GOOD) {
      // The drive may have been swapped since the last probe. The next one would then set its tree
      // aside while YARN lays it out.
      probe.run();
    }
    VolumeStatus status = ledger.status(volume);
    silentRounds =
        status.health == Health.SILENT ? Math.min(silentRounds + 1, SILENT_ROUNDS_TO_FAIL) : 0;
    if (silentRounds > 0 && silentRounds < SILENT_ROUNDS_TO_CLOSE) {
      return;
    }
    Standing actual = yarn.standingOf(dir);
    if (changed(standingFor(status), explain(status)) || isDueAgain(status, actual)) {
      checkNow();
      actual = yarn.standingOf(dir);
    }
    ledger.setGoodInYarn(volume, actual == Standing.GOOD);
    if (status.health == Health.MISSING) {
      makeTree();
    }
  }

  private void checkNow() throws ReflectiveOperationException {
    try {
      yarn.checkNow(dir);
    } catch (YarnRuntimeException e) {
      if (wanted != Standing.GOOD) {
        throw e;
      }
      // The drive has failed while YARN laid it out, and YARN would go on using it as it is.
      changed(Standing.FAILED, "could not be laid out, and will be tried again: " + e.getMessage());
      restingRounds = pauseRounds;
      pauseRounds = Math.min(2 * pauseRounds, LONGEST_PAUSE_ROUNDS);
      yarn.checkNow(dir);
    }
  }

  // YARN lays out the rest when it hears that the dir is back, so it must first hear of the loss.
  private void makeTree() {
    File root = new File(dir);
    if (root.mkdirs()) {
      // YARN makes the dir for any user to enter, whatever the umask.
      root.setExecutable(true, false);
      root.setReadable(true, false);
    }
    new File(root, "usercache").mkdir();
  }

  private Standing standingFor(VolumeStatus status) {
    switch (status.health) {
      case READY:
        return status.draining ? Standing.CLOSED : Standing.GOOD;
      case FULL:
        return Standing.CLOSED;
      case SILENT:
        return silentRounds < SILENT_ROUNDS_TO_FAIL ? Standing.CLOSED : Standing.FAILED;
      default:
        return Standing.FAILED;
    }
  }

  private static String explain(VolumeStatus status) {
    if (!status.draining || status.health != Health.READY) {
      return Probe.explain(status.health);
    }
    return status.drained ? "is drained, and can be unmounted." : "is being drained.";
  }

  private boolean changed(Standing standing, String explanation) {
    if (standing == wanted && explanation.equals(state)) {
      return false;
    }
    wanted = standing;
    state = explanation;
    LOG.warn("Spillway: flash dir {} {}", dir, state);
    yarn.object(dir, wanted, "Spillway: it " + state);
    return true;
  }

  // YARN's own check may have raced with ours, or have found the drive full before it emptied.
  private boolean isDueAgain(VolumeStatus status, Standing actual) {
    boolean rightlyFull =
        wanted == Standing.GOOD && actual == Standing.CLOSED && !status.underCeiling;
    if (actual == wanted || rightlyFull) {
      disagreeingRounds = 0;
      pauseRounds = FIRST_PAUSE_ROUNDS;
      return false;
    }
    if (++disagreeingRounds < pauseRounds) {
      return false;
    }
    disagreeingRounds = 0;
    pauseRounds = Math.min(2 * pauseRounds, LONGEST_PAUSE_ROUNDS);
    return true;
  }
}
