package io.spillway.nodemanager.disks;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.metrics.Metrics;
import io.spillway.nodemanager.disks.YarnDirs.Standing;
import io.spillway.placement.Ceiling;
import io.spillway.placement.Health;
import io.spillway.placement.Ledger;
import io.spillway.placement.Reading;
import io.spillway.placement.Traffic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class DiskCheckTest {
  private final AtomicLong now = new AtomicLong();
  private final Ledger ledger =
      new Ledger(
          Arrays.asList(new Ceiling(0.9, 0, 0, Ceiling.NO_SIZE)), 1, new Metrics(), now::get);
  private final LocalDirsHandlerService handler = new LocalDirsHandlerService();
  private YarnDirs yarn;
  private DiskCheck check;
  private String dir;
  private Runnable probe = () -> {};

  @BeforeEach
  void attach(@TempDir Path home) throws Exception {
    dir = home.toString();
    Configuration conf = new YarnConfiguration();
    conf.set(YarnConfiguration.NM_LOCAL_DIRS, dir);
    conf.set(YarnConfiguration.NM_LOG_DIRS, dir);
    conf.setFloat(YarnConfiguration.NM_MAX_PER_DISK_UTILIZATION_PERCENTAGE, 100);
    handler.init(conf);
    yarn = new YarnDirs(handler);
    yarn.attach(stock -> stock);
    check = new DiskCheck(0, dir, ledger, yarn, () -> probe.run());
    answer();
    now.addAndGet(SECONDS.toNanos(60));
  }

  @Test
  void aPauseOfTheWholeJvmIsNotTakenForAHungDrive() throws Exception {
    assertThat(after(2)).isEqualTo(Standing.GOOD);
  }

  @Test
  void aHungDriveIsClosedThenFailedAndComesBack() throws Exception {
    assertThat(after(10)).isEqualTo(Standing.CLOSED);
    handler.checkDirs();
    assertThat(handler.getLocalDirsForRead()).containsExactly(dir);

    assertThat(after(300)).isEqualTo(Standing.FAILED);

    answer();
    assertThat(after(1)).isEqualTo(Standing.GOOD);
  }

  @Test
  void aDriveThatWasSwappedSinceItsLastProbeIsNotGivenBackToYarnYet() throws Exception {
    Ceiling ceiling = new Ceiling(0.9, 0, 0, Ceiling.NO_SIZE);
    answer();
    ledger.configure(0, ceiling, true);
    assertThat(after(1)).isEqualTo(Standing.CLOSED);
    probe = () -> ledger.endProbe(0, Reading.unusable(Health.ABSENT));

    ledger.configure(0, ceiling, false);

    assertThat(after(1)).isEqualTo(Standing.FAILED);
  }

  @Test
  void aDriveThatYarnCannotLayOutIsFailedAndTriedAgain() throws Exception {
    assertThat(after(10)).isEqualTo(Standing.CLOSED);
    AtomicBoolean broken = new AtomicBoolean(true);
    handler.registerLocalDirsChangeListener(() -> {
      if (broken.get() && !handler.getLocalDirs().isEmpty()) {
        throw new YarnRuntimeException("Failed to setup local dir");
      }
    });
    answer();

    assertThat(after(1)).isEqualTo(Standing.FAILED);
    broken.set(false);
    assertThat(after(10)).isEqualTo(Standing.GOOD);
  }

  private void answer() {
    ledger.endProbe(0, Reading.of(1, 1 << 30, 1 << 30, Traffic.UNKNOWN));
  }

  private Standing after(int rounds) throws Exception {
    for (int round = 0; round < rounds; round++) {
      check.round();
    }
    return yarn.standingOf(dir);
  }

  @Test
  void withYarnsChecksOffTheOtherDirsAreLeftAlone(@TempDir Path hdd) throws Exception {
    Configuration conf = new YarnConfiguration();
    conf.set(YarnConfiguration.NM_LOCAL_DIRS, dir + "," + hdd.resolve("yarn"));
    conf.set(YarnConfiguration.NM_LOG_DIRS, hdd.resolve("yarn").toString());
    conf.setFloat(YarnConfiguration.NM_MAX_PER_DISK_UTILIZATION_PERCENTAGE, 100);
    conf.setBoolean(YarnConfiguration.NM_DISK_HEALTH_CHECK_ENABLE, false);
    LocalDirsHandlerService unchecked = new LocalDirsHandlerService();
    unchecked.init(conf);
    YarnDirs dirs = new YarnDirs(unchecked);
    dirs.attach(stock -> stock);
    // Any check of the hard disk would now fail it.
    Files.delete(hdd.resolve("yarn"));
    Files.createFile(hdd.resolve("yarn"));

    dirs.object(dir, Standing.CLOSED, "full");
    dirs.checkNow(dir);

    assertThat(unchecked.getDiskFullLocalDirs()).containsExactly(dir);
    assertThat(unchecked.getLocalDirs()).hasSize(1).isEqualTo(unchecked.getLogDirs());
  }

  @Test
  void onceDetachedYarnChecksAsStock() throws Exception {
    assertThat(after(10)).isEqualTo(Standing.CLOSED);

    yarn.detach();
    handler.checkDirs();

    assertThat(handler.getLocalDirs()).containsExactly(dir);
  }
}
