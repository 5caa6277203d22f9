package io.spillway.nodemanager.disks;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.agent.AgentParts;
import io.spillway.nodemanager.support.Background;
import io.spillway.settings.Setting;
import io.spillway.settings.Settings;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import io.spillway.testing.SmallDrive;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class WearWatchIT {
  @Test
  void writesThatReachARealDeviceSpendItsBudget(@TempDir Path home) throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 32);
        LocalService service = new LocalService(home, drive.root, 1, "");
        Background background = new Background(service.metrics)) {
      Configuration conf = new Configuration(false);
      conf.set(YarnConfiguration.NM_LOCAL_DIRS, String.join(",", service.dirs));
      conf.set(Setting.FLASH_DIRS.key, service.dirs.get(0));
      conf.set(Setting.WRITE_BUDGET.key, "0.5");
      new WearWatch(0, () -> new Settings(conf), service.ledger).start(background);
      AgentParts agent = new AgentParts(service);
      agent.open(agent.spill(1), false).close();
      assertThat(service.filesOn(0)).hasSize(1);

      drive.fill();
      drive.empty();
      Processes.await("the budget", () -> service.ledger.status().get(0).writeBudgetSpent > 1);

      agent.open(agent.spill(2), false).close();
      assertThat(service.filesOn(1)).hasSize(1);
      assertThat(service.metric("SpillsWriteBudget")).isOne();
      assertThat(home.resolve("hdd1/spillway")).isNotEmptyDirectory();
    }
  }
}
